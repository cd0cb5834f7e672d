package dev.sandwall.firewall.net;

import static dev.sandwall.firewall.net.Bytes.u16;
import static dev.sandwall.firewall.net.Bytes.u8;

import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the headers of an IP or ARP packet say.
 *
 * @param detail TCP's flags or ICMP's type; -1 if there is none to see
 * @param tag IPv4's identification or IPv6's flow label, which NAT and fragmentation keep
 * @param length the bytes behind the IP header and any IPv6 fragment header
 */
public record Headers(Flow flow, int detail, int ttl, int tag, int length, boolean fragment) {
  private static final int NONE = -1;
  private static final int IPV6_HOP_BY_HOP = 0;
  private static final int IPV6_ROUTING = 43;
  private static final int IPV6_OPTIONS = 60;

  /** Decodes a packet that starts at an offset; null if it is neither IP nor ARP. */
  public static @Nullable Headers decode(byte[] bytes, int offset) {
    return decode(bytes, offset, null);
  }

  /** Decodes the two pieces that a trace holds, which leave out IPv6's extension headers. */
  public static @Nullable Headers decode(byte[] network, byte[] transport) {
    return decode(network, 0, transport);
  }

  /**
   * Decodes a later fragment of the IPv6 packet whose first this is. The kernel traces only the
   * start of its header, without the addresses, and as if that were the transport header.
   */
  public @Nullable Headers laterFragment(byte[] start) {
    boolean sameLabel = start.length >= 8 && (Bytes.read(start, 0, 4) & 0xf_ffff) == tag;
    return sameLabel ? new Headers(flow, NONE, u8(start, 7), tag, u16(start, 4) - 8, true) : null;
  }

  private static @Nullable Headers decode(byte[] bytes, int at, byte @Nullable [] transport) {
    int available = bytes.length - at;
    if (available >= 20 && u8(bytes, at) >> 4 == 4) {
      return ipv4(bytes, at, transport);
    }
    if (available >= 40 && u8(bytes, at) >> 4 == 6) {
      return ipv6(bytes, at, transport);
    }
    if (available >= 28 && Bytes.read(bytes, at, 4) == 0x0001_0800) {
      var flow =
          new Flow(
              Protocols.ARP, Ip.read(false, bytes, at + 14), 0, Ip.read(false, bytes, at + 24), 0);
      return new Headers(flow, NONE, 0, 0, 0, false);
    }
    return null;
  }

  private static Headers ipv4(byte[] bytes, int at, byte @Nullable [] transport) {
    int headerLength = (u8(bytes, at) & 0xf) * 4;
    int fragmentBits = u16(bytes, at + 6) & 0x3fff;
    var flow =
        new Flow(
            u8(bytes, at + 9),
            Ip.read(false, bytes, at + 12),
            0,
            Ip.read(false, bytes, at + 16),
            0);
    int length = u16(bytes, at + 2) - headerLength;
    var ip =
        new Headers(flow, NONE, u8(bytes, at + 8), u16(bytes, at + 4), length, fragmentBits != 0);
    if ((fragmentBits & 0x1fff) != 0) {
      return ip;
    }
    return transport == null ? ip.with(bytes, at + headerLength) : ip.with(transport, 0);
  }

  private static Headers ipv6(byte[] bytes, int at, byte @Nullable [] transport) {
    int protocol = u8(bytes, at + 6);
    boolean fragment = protocol == Protocols.IPV6_FRAGMENT;
    boolean first = true;
    int next = at + 40;
    while (transport == null && first && isExtension(protocol) && next + 8 <= bytes.length) {
      boolean fragmentHeader = protocol == Protocols.IPV6_FRAGMENT;
      first = !fragmentHeader || (u16(bytes, next + 2) >> 3) == 0;
      protocol = u8(bytes, next);
      next += fragmentHeader ? 8 : (u8(bytes, next + 1) + 1) * 8;
    }
    var flow =
        new Flow(protocol, Ip.read(true, bytes, at + 8), 0, Ip.read(true, bytes, at + 24), 0);
    int label = (int) Bytes.read(bytes, at, 4) & 0xf_ffff;
    int length = u16(bytes, at + 4) - (fragment ? 8 : 0);
    var ip = new Headers(flow, NONE, u8(bytes, at + 7), label, length, fragment);
    if (transport != null) {
      return ip.with(transport, 0);
    }
    return first ? ip.with(bytes, next) : ip;
  }

  private static boolean isExtension(int protocol) {
    return protocol == IPV6_HOP_BY_HOP
        || protocol == IPV6_ROUTING
        || protocol == IPV6_OPTIONS
        || protocol == Protocols.IPV6_FRAGMENT;
  }

  private Headers with(byte[] transport, int at) {
    int available = transport.length - at;
    int protocol = flow.protocol();
    if (Protocols.isIcmp(protocol) && available >= 1) {
      return new Headers(flow, u8(transport, at), ttl, tag, length, fragment);
    }
    // A trace hides the protocol of an IPv6 fragment, but the first one's ports are there.
    if ((Protocols.hasPorts(protocol) || protocol == Protocols.IPV6_FRAGMENT) && available >= 4) {
      var ported =
          new Flow(
              protocol,
              flow.source(),
              u16(transport, at),
              flow.destination(),
              u16(transport, at + 2));
      int flags = protocol == Protocols.TCP && available >= 14 ? u8(transport, at + 13) : NONE;
      return new Headers(ported, flags, ttl, tag, length, fragment);
    }
    return this;
  }

  /** Whether both are the same IP packet, or fragments of it, at the same stage of translation. */
  public boolean isSamePacket(Headers other) {
    return tag == other.tag
        && ((fragment || other.fragment)
            ? flow.hasAddressesOf(other.flow)
            : flow.equals(other.flow));
  }

  /** ARP, or ICMPv6 types 133 to 137. */
  public boolean isNeighbourDiscovery() {
    return flow.protocol() == Protocols.ARP || Icmp.isNeighbourDiscovery(flow.protocol(), detail);
  }

  public boolean isReset() {
    return flow.protocol() == Protocols.TCP && detail != NONE && TcpFlag.RST.isIn(detail);
  }

  /** Destination unreachable, which in IPv4 includes what IPv6 calls packet too big. */
  public boolean isUnreachable() {
    return switch (flow.protocol()) {
      case Protocols.ICMP -> detail == 3;
      case Protocols.ICMPV6 -> detail == 1 || detail == 2;
      default -> false;
    };
  }

  @Override
  public String toString() {
    String text = flow.toString();
    if (detail != NONE && flow.protocol() == Protocols.TCP) {
      text +=
          TcpFlag.of(detail).stream().map(Enum::name).collect(Collectors.joining(",", " [", "]"));
    } else if (detail != NONE) {
      text += " " + Icmp.name(detail, flow.protocol() == Protocols.ICMPV6);
    }
    return fragment ? text + " (fragment)" : text;
  }
}
