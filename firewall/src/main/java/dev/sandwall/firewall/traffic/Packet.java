package dev.sandwall.firewall.traffic;

import static dev.sandwall.firewall.SandwallException.badInput;

import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Mac;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.net.TcpFlag;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A packet to forge or, where a field has several values, one for every combination. What is left
 * empty follows from the topology; with no source port, each repetition is a fresh flow.
 *
 * <pre>{@code Packet.tcp(22).from("internet").to("192.0.2.1")}</pre>
 */
public record Packet(
    @Nullable String sender,
    Identity identity,
    List<Integer> protocols,
    List<Ip> sources,
    List<Ip> destinations,
    Ports sourcePorts,
    Ports destinationPorts,
    Set<TcpFlag> tcpFlags,
    String icmpType,
    int icmpCode,
    int ttl,
    int dscp,
    @Nullable Mac sourceMac,
    @Nullable Integer vlan,
    String payload,
    int payloadSize,
    boolean dontFragment,
    int count,
    boolean answered) {

  private static final Packet DEFAULT =
      new Packet(
          null,
          Identity.ROOT,
          List.of(Protocols.TCP),
          List.of(),
          List.of(),
          Ports.NONE,
          Ports.of(80),
          Set.of(TcpFlag.SYN),
          "echo-request",
          0,
          64,
          0,
          null,
          null,
          "",
          0,
          false,
          1,
          false);

  public Packet {
    protocols = List.copyOf(protocols);
    sources = List.copyOf(sources);
    destinations = List.copyOf(destinations);
    tcpFlags = Set.copyOf(tcpFlags);
    if (protocols.isEmpty() || destinationPorts.isEmpty()) {
      throw badInput("no " + (protocols.isEmpty() ? "protocol" : "port") + " is left to send to");
    }
    for (int protocol : protocols) {
      requireWithin("protocol", protocol, 0, 255);
    }
    requireWithin("icmp_code", icmpCode, 0, 255);
    requireWithin("ttl", ttl, 0, 255);
    requireWithin("dscp", dscp, 0, 63);
    requireWithin("vlan", vlan == null ? 0 : vlan, 0, 4094);
    requireWithin("payload_size", payloadSize, 0, 65535);
    requireWithin("count", count, 1, Sweep.MOST_PACKETS);
  }

  /** A SYN. */
  public static Packet tcp(int port) {
    return DEFAULT.toPorts(Ports.of(port));
  }

  public static Packet udp(int port) {
    return of(Protocols.UDP).toPorts(Ports.of(port));
  }

  /** An echo request: ICMPv6 where the addresses are IPv6. */
  public static Packet ping() {
    return of(Protocols.ICMP);
  }

  /** A packet of any IP protocol, to port 80 if it has ports. */
  public static Packet of(int protocol) {
    return DEFAULT.withProtocols(List.of(protocol));
  }

  /** The host that sends it, or "firewall". */
  public Packet from(String host) {
    return with(draft -> draft.sender = host);
  }

  /** Who owns the firewall's socket. */
  public Packet as(Identity owner) {
    return with(draft -> draft.identity = owner);
  }

  public Packet to(String... addresses) {
    return to(parse(addresses));
  }

  public Packet to(List<Ip> addresses) {
    return with(draft -> draft.destinations = addresses);
  }

  /** Any address may be forged. */
  public Packet withSource(String... addresses) {
    return withSource(parse(addresses));
  }

  public Packet withSource(List<Ip> addresses) {
    return with(draft -> draft.sources = addresses);
  }

  public Packet toPorts(Ports ports) {
    return with(draft -> draft.destinationPorts = ports);
  }

  public Packet withSourcePorts(Ports ports) {
    return with(draft -> draft.sourcePorts = ports);
  }

  public Packet withProtocols(List<Integer> numbers) {
    return with(draft -> draft.protocols = numbers);
  }

  public Packet withFlags(TcpFlag... flags) {
    return with(draft -> draft.tcpFlags = Set.copyOf(List.of(flags)));
  }

  /** A number, or nft's name for it. */
  public Packet withIcmpType(String type) {
    return with(draft -> draft.icmpType = type);
  }

  public Packet withIcmpCode(int code) {
    return with(draft -> draft.icmpCode = code);
  }

  public Packet withTtl(int hops) {
    return with(draft -> draft.ttl = hops);
  }

  public Packet withDscp(int codePoint) {
    return with(draft -> draft.dscp = codePoint);
  }

  public Packet withSourceMac(Mac mac) {
    return with(draft -> draft.sourceMac = mac);
  }

  public Packet withVlan(int id) {
    return with(draft -> draft.vlan = id);
  }

  public Packet withPayload(String text) {
    return with(draft -> draft.payload = text);
  }

  /** Pads the payload with zeros. Past the MTU the packet is sent in fragments. */
  public Packet withPayloadSize(int bytes) {
    return with(draft -> draft.payloadSize = bytes);
  }

  public Packet withDontFragment(boolean set) {
    return with(draft -> draft.dontFragment = set);
  }

  public Packet times(int repetitions) {
    return with(draft -> draft.count = repetitions);
  }

  /**
   * Lets the receiver's own stack answer, with a reset or an echo. Otherwise it is kept silent, so
   * that the rules meet no packet but this one.
   */
  public Packet withAnswer() {
    return with(draft -> draft.answered = true);
  }

  static void requireWithin(String key, int value, int least, int most) {
    if (value < least || value > most) {
      throw badInput(key + " must be " + least + " to " + most + ", not " + value);
    }
  }

  private static List<Ip> parse(String... addresses) {
    return Arrays.stream(addresses).map(Ip::parse).toList();
  }

  private Packet with(Consumer<Draft> change) {
    var draft = new Draft();
    change.accept(draft);
    return new Packet(
        draft.sender,
        draft.identity,
        draft.protocols,
        draft.sources,
        draft.destinations,
        draft.sourcePorts,
        draft.destinationPorts,
        draft.tcpFlags,
        draft.icmpType,
        draft.icmpCode,
        draft.ttl,
        draft.dscp,
        draft.sourceMac,
        draft.vlan,
        draft.payload,
        draft.payloadSize,
        draft.dontFragment,
        draft.count,
        draft.answered);
  }

  /** A copy that can change, so that each method above names only what it changes. */
  private final class Draft {
    @Nullable String sender = Packet.this.sender;
    Identity identity = Packet.this.identity;
    List<Integer> protocols = Packet.this.protocols;
    List<Ip> sources = Packet.this.sources;
    List<Ip> destinations = Packet.this.destinations;
    Ports sourcePorts = Packet.this.sourcePorts;
    Ports destinationPorts = Packet.this.destinationPorts;
    Set<TcpFlag> tcpFlags = Packet.this.tcpFlags;
    String icmpType = Packet.this.icmpType;
    int icmpCode = Packet.this.icmpCode;
    int ttl = Packet.this.ttl;
    int dscp = Packet.this.dscp;
    @Nullable Mac sourceMac = Packet.this.sourceMac;
    @Nullable Integer vlan = Packet.this.vlan;
    String payload = Packet.this.payload;
    int payloadSize = Packet.this.payloadSize;
    boolean dontFragment = Packet.this.dontFragment;
    int count = Packet.this.count;
    boolean answered = Packet.this.answered;
  }
}
