package dev.sandwall.firewall.analysis.probe;

import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.net.TcpFlag;
import dev.sandwall.firewall.traffic.Packet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A probe in the words of a suite, which are also the flags of "explain". */
public final class PacketKeys {
  private PacketKeys() {}

  /** Only what differs from the defaults. Several TCP flags are joined by commas. */
  public static Map<String, String> of(Packet packet) {
    var keys = new LinkedHashMap<String, String>();
    int protocol = packet.protocols().getFirst();
    Packet plain = Packet.of(protocol);
    keys.put("from", String.valueOf(packet.sender()));
    keys.put("protocol", Protocols.name(protocol).replace("protocol ", ""));
    keys.put("src_ip", packet.sources().getFirst().toString());
    keys.put("dst_ip", packet.destinations().getFirst().toString());
    if (Protocols.hasPorts(protocol)) {
      keys.put("src_port", packet.sourcePorts().toString());
      keys.put("dst_port", packet.destinationPorts().toString());
    }
    addIfOther(keys, "tcp_flags", flags(packet), flags(plain));
    addIfOther(keys, "icmp_type", packet.icmpType(), plain.icmpType());
    addIfOther(keys, "icmp_code", packet.icmpCode(), plain.icmpCode());
    addIfOther(keys, "ttl", packet.ttl(), plain.ttl());
    addIfOther(keys, "dscp", packet.dscp(), plain.dscp());
    addIfOther(keys, "src_mac", packet.sourceMac(), null);
    addIfOther(keys, "user", packet.identity().user(), null);
    addIfOther(keys, "group", packet.identity().group(), packet.identity().user());
    return keys;
  }

  private static String flags(Packet packet) {
    return packet.tcpFlags().isEmpty()
        ? "none"
        : packet.tcpFlags().stream().sorted().map(TcpFlag::name).collect(Collectors.joining(","));
  }

  private static void addIfOther(
      Map<String, String> keys, String key, @Nullable Object value, @Nullable Object usual) {
    if (value != null && !value.equals(usual)) {
      keys.put(key, value.toString());
    }
  }
}
