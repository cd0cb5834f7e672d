package dev.sandwall.cli;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Mac;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.net.TcpFlag;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Identity;
import dev.sandwall.firewall.traffic.Packet;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The keys of a suite's packet step, as flags. */
final class PacketOptions {
  @Option(
      names = "--from",
      paramLabel = "HOST",
      description =
          "A host, an interface or \"firewall\". Default: where --src-ip is, else the uplink.")
  private @Nullable String from;

  @Option(
      names = "--protocol",
      paramLabel = "NAME",
      description = "tcp (default), udp, icmp, icmpv6, or another name or number.")
  private @Nullable String protocol;

  @Option(names = "--src-ip", paramLabel = "ADDRESS", description = "Default: the sender's.")
  private @Nullable String source;

  @Option(
      names = "--dst-ip",
      paramLabel = "ADDRESS",
      description = "Default: the firewall's, on the sender's link.")
  private @Nullable String destination;

  @Option(names = "--src-port", paramLabel = "PORT", description = "Default: an ephemeral one.")
  private @Nullable String sourcePort;

  @Option(names = "--dst-port", paramLabel = "PORT", description = "Default: 80.")
  private String destinationPort = "80";

  @Option(
      names = "--tcp-flags",
      paramLabel = "FLAGS",
      description = "Such as SYN,ACK, or none. Default: SYN.")
  private String tcpFlags = "SYN";

  @Option(names = "--icmp-type", paramLabel = "TYPE", description = "Default: echo-request.")
  private @Nullable String icmpType;

  @Option(names = "--icmp-code", paramLabel = "N", description = "Default: 0.")
  private int icmpCode;

  @Option(names = "--ttl", paramLabel = "N", description = "Default: 64.")
  private int ttl = 64;

  @Option(names = "--dscp", paramLabel = "N", description = "Default: 0.")
  private int dscp;

  @Option(names = "--src-mac", paramLabel = "MAC", description = "Default: the sender's.")
  private @Nullable String sourceMac;

  @Option(names = "--vlan", paramLabel = "ID", description = "Tag the frame.")
  private @Nullable Integer vlan;

  @Option(names = "--payload", paramLabel = "TEXT", description = "Default: none.")
  private String payload = "";

  @Option(
      names = "--payload-size",
      paramLabel = "BYTES",
      description = "Past the MTU, it is sent in fragments.")
  private int payloadSize;

  @Option(names = "--dont-fragment", description = "Set the DF bit.")
  private boolean dontFragment;

  @Option(names = "--user", paramLabel = "USER", description = "Who sends from the firewall.")
  private @Nullable String user;

  @Option(names = "--group", paramLabel = "GROUP", description = "Default: the user's number.")
  private @Nullable String group;

  Packet in(Site site) {
    int number = Protocols.parse(protocol != null ? protocol : icmpType != null ? "icmp" : "tcp");
    if ((icmpType != null || icmpCode != 0) && !Protocols.isIcmp(number)) {
      throw SandwallException.badInput(
          "--icmp-type and --icmp-code have no effect on this protocol", "use --protocol icmp");
    }
    Packet packet =
        Packet.of(number)
            .from(sender(site))
            .as(new Identity(user, group))
            .toPorts(port(destinationPort))
            .withFlags(flags())
            .withIcmpCode(icmpCode)
            .withTtl(ttl)
            .withDscp(dscp)
            .withPayload(payload)
            .withPayloadSize(payloadSize)
            .withDontFragment(dontFragment);
    packet = source == null ? packet : packet.withSource(source);
    packet = destination == null ? packet : packet.to(destination);
    packet = sourcePort == null ? packet : packet.withSourcePorts(port(sourcePort));
    packet = icmpType == null ? packet : packet.withIcmpType(icmpType);
    packet = sourceMac == null ? packet : packet.withSourceMac(Mac.parse(sourceMac));
    return vlan == null ? packet : packet.withVlan(vlan);
  }

  private String sender(Site site) {
    String name = from;
    if (name == null) {
      return user != null || group != null
          ? Topology.FIREWALL
          : site.sender(source == null ? null : Ip.parse(source));
    }
    List<Host> onLink = site.topology().hostsOn(name);
    boolean isHost = site.topology().hosts().stream().anyMatch(host -> host.name().equals(name));
    return isHost || onLink.isEmpty() ? name : onLink.getFirst().name();
  }

  private TcpFlag[] flags() {
    return Arrays.stream(tcpFlags.split(",", -1))
        .filter(flag -> !flag.isEmpty() && !flag.equalsIgnoreCase("none"))
        .map(TcpFlag::parse)
        .toArray(TcpFlag[]::new);
  }

  private static Ports port(String text) {
    Ports.Range range = Ports.Range.parse(text);
    if (range.first() != range.last()) {
      throw SandwallException.badInput(
          "explain sends one packet, and " + text + " is a range",
          "\"sandwall map\" covers all ports");
    }
    return Ports.of(range.first());
  }
}
