package dev.sandwall.firewall.net;

import static dev.sandwall.firewall.net.Bytes.write;

import java.util.zip.CRC32C;

/** Forges what follows the IP header, with the checksums that conntrack verifies. */
public final class Segments {
  // Both directions start here, so that separately forged segments fit one handshake.
  private static final int INITIAL_SEQUENCE = 1000;
  private static final int WINDOW = 8192;

  private Segments() {}

  /** The bytes that the protocol puts before its payload. */
  public static int headerLength(int protocol) {
    return switch (protocol) {
      case Protocols.TCP, Protocols.DCCP -> 20;
      case Protocols.UDP, Protocols.UDP_LITE, Protocols.ICMP, Protocols.ICMPV6 -> 8;
      case Protocols.SCTP -> 32;
      default -> 0;
    };
  }

  public static byte[] tcp(Flow flow, int flags, byte[] payload) {
    byte[] segment = start(flow, payload);
    write(segment, 4, 4, TcpFlag.SYN.isIn(flags) ? INITIAL_SEQUENCE : INITIAL_SEQUENCE + 1);
    write(segment, 8, 4, TcpFlag.ACK.isIn(flags) ? INITIAL_SEQUENCE + 1 : 0);
    write(segment, 12, 2, 5 << 12 | flags);
    write(segment, 14, 2, WINDOW);
    return withChecksum(flow, segment, 16);
  }

  /** The identifier is an echo's, and tells one flow from another. */
  public static byte[] icmp(Flow flow, int type, int code, int identifier, byte[] payload) {
    byte[] segment = start(flow, payload);
    write(segment, 0, 2, type << 8 | code);
    write(segment, 4, 2, identifier);
    return withChecksum(flow, segment, 2);
  }

  /** A packet that opens a flow, where we know the protocol; otherwise the payload alone. */
  public static byte[] opening(Flow flow, byte[] payload) {
    byte[] segment = start(flow, payload);
    switch (flow.protocol()) {
      case Protocols.UDP, Protocols.UDP_LITE -> {
        write(segment, 4, 2, segment.length);
        withChecksum(flow, segment, 6);
        // Zero would mean that there is no checksum.
        if (Bytes.u16(segment, 6) == 0) {
          write(segment, 6, 2, 0xffff);
        }
      }
      case Protocols.DCCP -> {
        // RFC 4340: a Request of five words, with a long sequence number.
        segment[4] = 5;
        segment[8] = 1;
        withChecksum(flow, segment, 6);
      }
      case Protocols.SCTP -> {
        // RFC 9260: an INIT chunk with a tag, a window and one stream each way.
        write(segment, 12, 8, 0x0100_0000_0000_0001L | (long) (segment.length - 12) << 32);
        write(segment, 20, 8, (long) WINDOW << 32 | 0x0001_0001);
        var crc = new CRC32C();
        crc.update(segment);
        write(segment, 8, 4, Integer.reverseBytes((int) crc.getValue()));
      }
      default -> {}
    }
    return segment;
  }

  /** RFC 1071, over the bytes and a sum so far. */
  static int checksum(long sum, byte[] bytes, int from, int to) {
    long total = sum;
    for (int i = from; i < to; i += 2) {
      total += (bytes[i] & 0xff) << 8 | (i + 1 < to ? bytes[i + 1] & 0xff : 0);
    }
    while (total >> 16 != 0) {
      total = (total & 0xffff) + (total >> 16);
    }
    return (int) ~total & 0xffff;
  }

  private static byte[] start(Flow flow, byte[] payload) {
    int headerLength = headerLength(flow.protocol());
    byte[] segment = new byte[headerLength + payload.length];
    System.arraycopy(payload, 0, segment, headerLength, payload.length);
    if (Protocols.hasPorts(flow.protocol())) {
      write(segment, 0, 2, flow.sourcePort());
      write(segment, 2, 2, flow.destinationPort());
    }
    return segment;
  }

  private static byte[] withChecksum(Flow flow, byte[] segment, int offset) {
    long pseudoHeader =
        flow.protocol() == Protocols.ICMP
            ? 0
            : sum(flow.source()) + sum(flow.destination()) + flow.protocol() + segment.length;
    write(segment, offset, 2, checksum(pseudoHeader, segment, 0, segment.length));
    return segment;
  }

  private static long sum(Ip address) {
    long lowWord = 0xffff_ffffL;
    return (address.high() >>> 32)
        + (address.high() & lowWord)
        + (address.low() >>> 32)
        + (address.low() & lowWord);
  }
}
