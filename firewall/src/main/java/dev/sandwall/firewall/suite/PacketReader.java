package dev.sandwall.firewall.suite;

import dev.sandwall.firewall.net.Mac;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.net.TcpFlag;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.step.Expectation;
import dev.sandwall.firewall.step.PacketStep;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.firewall.traffic.Reply;
import dev.sandwall.firewall.traffic.Sweep;
import java.util.List;
import java.util.Set;

/** Reads a packet step. */
final class PacketReader {
  static final List<String> KEYS =
      List.of(
          "protocol",
          "src_ip",
          "dst_ip",
          "src_port",
          "dst_port",
          "except_ports",
          "tcp_flags",
          "icmp_type",
          "icmp_code",
          "ttl",
          "dscp",
          "src_mac",
          "vlan",
          "payload",
          "payload_size",
          "dont_fragment",
          "from",
          "user",
          "group",
          "count",
          "expected_verdict",
          "expected_accepted",
          "expected_reply",
          "expected_arrival",
          "expected_chain",
          "expected_rule");

  private static final Packet DEFAULT = Packet.of(Protocols.TCP);
  private static final Ports NSE_SOURCE_PORT = Ports.of(12345);
  private static final List<Reply> REPLIES =
      List.of(Reply.NONE, Reply.TCP_RESET, Reply.ICMP_UNREACHABLE);

  private PacketReader() {}

  /** An entry of "packets" has NSE's defaults: one source port for all, and ACCEPT. */
  static PacketStep read(Value value, Topology topology, boolean nseDefaults) {
    Fields fields = value.fields(KEYS);
    Packet packet = packet(fields, topology, nseDefaults ? NSE_SOURCE_PORT : Ports.NONE);
    var sweep = new Sweep(packet, topology);
    fields.notBoth("expected_accepted", "expected_verdict", "keep one of them");
    Integer accepted =
        fields.read("expected_accepted", count -> count.integer(0, (int) sweep.size()));
    List<Expectation> expectations = SharedKeys.expectations(fields, topology);
    Reply reply = fields.read("expected_reply", name -> name.choice(REPLIES, Reply::label));
    if (reply != null) {
      expectations.addFirst(new Expectation.HasReply(reply));
    }
    Verdict verdict =
        fields.read(
            "expected_verdict", name -> name.choice(List.of(Verdict.values()), Verdict::name));
    if (verdict != null || (nseDefaults && accepted == null)) {
      expectations.addFirst(new Expectation.HasVerdict(verdict == null ? Verdict.ACCEPT : verdict));
    }
    return new PacketStep(packet, expectations, accepted);
  }

  private static Packet packet(Fields fields, Topology topology, Ports sourcePorts) {
    List<Integer> protocols =
        fields.read(
            "protocol",
            names -> names.oneOrMore(name -> name.as(Protocols::parse)),
            DEFAULT.protocols());
    for (String key : List.of("icmp_type", "icmp_code")) {
      if (fields.has(key) && protocols.stream().noneMatch(Protocols::isIcmp)) {
        throw fields
            .require(key)
            .error(key + " has no effect on this protocol", "add protocol: icmp");
      }
    }
    Ports ports = fields.read("dst_port", SharedKeys::ports, DEFAULT.destinationPorts());
    return new Packet(
        fields.read("from", host -> SharedKeys.host(host, topology)),
        SharedKeys.identity(fields),
        protocols,
        fields.read("src_ip", SharedKeys::addresses, List.of()),
        fields.read("dst_ip", SharedKeys::addresses, List.of()),
        fields.read("src_port", SharedKeys::ports, sourcePorts),
        fields.read(
            "except_ports",
            except -> isEmptyList(except) ? ports : ports.except(SharedKeys.ports(except)),
            ports),
        fields.read("tcp_flags", PacketReader::flags, DEFAULT.tcpFlags()),
        fields.read("icmp_type", Value::text, DEFAULT.icmpType()),
        fields.read("icmp_code", code -> code.integer(0, 255), DEFAULT.icmpCode()),
        fields.read("ttl", ttl -> ttl.integer(0, 255), DEFAULT.ttl()),
        fields.read("dscp", dscp -> dscp.integer(0, 63), DEFAULT.dscp()),
        fields.read("src_mac", mac -> mac.as(Mac::parse)),
        fields.read("vlan", id -> id.integer(0, 4094)),
        fields.read("payload", Value::text, DEFAULT.payload()),
        fields.read("payload_size", size -> size.integer(0, 65535), DEFAULT.payloadSize()),
        fields.read("dont_fragment", Value::bool, false),
        fields.read("count", count -> count.integer(1, Sweep.MOST_PACKETS), DEFAULT.count()),
        false);
  }

  private static Set<TcpFlag> flags(Value flags) {
    return isEmptyList(flags)
        ? Set.of()
        : Set.copyOf(flags.oneOrMore(flag -> flag.as(TcpFlag::parse)));
  }

  private static boolean isEmptyList(Value value) {
    return value.isList() && value.list().isEmpty();
  }
}
