package dev.sandwall.firewall.net;

import static dev.sandwall.firewall.net.Bytes.write;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * One IP packet, ready to be sent.
 *
 * @param segment all that follows the IP header
 */
@SuppressWarnings("ArrayRecordComponent")
public record Datagram(Flow flow, byte[] segment, int ttl, int dscp, boolean dontFragment) {
  private static final int DONT_FRAGMENT = 0x4000;
  private static final int MORE_FRAGMENTS = 0x2000;
  private static final int FRAGMENT_HEADER = 8;

  /** A packet with these headers and no payload. */
  public static Datagram resembling(Headers headers) {
    Flow flow = headers.flow();
    byte[] none = {};
    byte[] segment = Segments.opening(flow, none);
    if (flow.protocol() == Protocols.TCP) {
      segment = Segments.tcp(flow, headers.detail() & 0xff, none);
    } else if (Protocols.isIcmp(flow.protocol())) {
      segment = Segments.icmp(flow, headers.detail() & 0xff, 0, 0, none);
    }
    return new Datagram(flow, segment, headers.ttl(), 0, false);
  }

  /** Its size with the IP header. */
  public int size() {
    return (flow.v6() ? 40 : 20) + segment.length;
  }

  /** Its headers as a trace of the whole packet shows them. */
  public Headers headers(int tag) {
    return Objects.requireNonNull(Headers.decode(header(tag, segment.length), segment));
  }

  /** The frames that carry it over a link: one, or its fragments, each behind the link header. */
  public List<byte[]> frames(byte[] linkHeader, int mtu, int tag) {
    if (size() <= mtu) {
      return List.of(frame(linkHeader, header(tag, segment.length), 0, segment.length));
    }
    var frames = new ArrayList<byte[]>();
    int step = (mtu - (flow.v6() ? 40 + FRAGMENT_HEADER : 20)) & ~7;
    for (int offset = 0; offset < segment.length; offset += step) {
      int length = Math.min(step, segment.length - offset);
      frames.add(frame(linkHeader, fragmentHeader(tag, offset, length), offset, length));
    }
    return frames;
  }

  private byte[] frame(byte[] linkHeader, byte[] header, int offset, int length) {
    byte[] frame = new byte[linkHeader.length + header.length + length];
    System.arraycopy(linkHeader, 0, frame, 0, linkHeader.length);
    System.arraycopy(header, 0, frame, linkHeader.length, header.length);
    System.arraycopy(segment, offset, frame, linkHeader.length + header.length, length);
    return frame;
  }

  private byte[] header(int tag, int length) {
    return flow.v6()
        ? ipv6(new byte[40], tag, length, flow.protocol())
        : ipv4(tag, length, dontFragment ? DONT_FRAGMENT : 0);
  }

  private byte[] fragmentHeader(int tag, int offset, int length) {
    boolean more = offset + length < segment.length;
    if (!flow.v6()) {
      return ipv4(tag, length, (more ? MORE_FRAGMENTS : 0) | offset / 8);
    }
    byte[] header = new byte[40 + FRAGMENT_HEADER];
    header[40] = (byte) flow.protocol();
    write(header, 42, 2, offset | (more ? 1 : 0));
    write(header, 44, 4, tag);
    return ipv6(header, tag, length + FRAGMENT_HEADER, Protocols.IPV6_FRAGMENT);
  }

  private byte[] ipv4(int tag, int length, int fragmentBits) {
    byte[] header = new byte[20];
    write(header, 0, 2, 0x4500 | dscp << 2);
    write(header, 2, 2, 20 + length);
    write(header, 4, 2, tag);
    write(header, 6, 2, fragmentBits);
    write(header, 8, 2, ttl << 8 | flow.protocol());
    write(header, 12, flow.source());
    write(header, 16, flow.destination());
    write(header, 10, 2, Segments.checksum(0, header, 0, 20));
    return header;
  }

  private byte[] ipv6(byte[] header, int tag, int length, int nextHeader) {
    write(header, 0, 4, 6 << 28 | dscp << 22 | tag);
    write(header, 4, 2, length);
    write(header, 6, 2, nextHeader << 8 | ttl);
    write(header, 8, flow.source());
    write(header, 24, flow.destination());
    return header;
  }
}
