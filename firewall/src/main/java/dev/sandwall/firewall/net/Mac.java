package dev.sandwall.firewall.net;

import dev.sandwall.firewall.SandwallException;
import java.util.HexFormat;

/** An Ethernet address. */
public record Mac(long value) {
  public static final Mac BROADCAST = new Mac(0xffff_ffff_ffffL);

  public static Mac parse(String text) {
    if (!text.matches("\\p{XDigit}{2}([:-]\\p{XDigit}{2}){5}")) {
      throw SandwallException.badInput(
          "\"" + text + "\" is not a MAC address", "write one such as \"02:00:5e:00:53:01\"");
    }
    return new Mac(Long.parseLong(text.replaceAll("[:-]", ""), 16));
  }

  /** The destination of an Ethernet frame. */
  public static Mac destinationOf(byte[] frame) {
    return new Mac(Bytes.read(frame, 0, 6));
  }

  /** Where frames for a multicast group go: RFC 1112 and RFC 2464. */
  public static Mac ofGroup(Ip group) {
    return new Mac(
        group.v6()
            ? 0x3333_0000_0000L | (group.low() & 0xffff_ffffL)
            : 0x0100_5e00_0000L | (group.low() & 0x7f_ffff));
  }

  public boolean isUnicast() {
    return value != 0 && (value >> 40 & 1) == 0;
  }

  /** The IPv6 link-local address that RFC 4291 derives from it. */
  public Ip linkLocal() {
    long identifier = (value >> 24) << 40 | 0xfffeL << 24 | (value & 0xff_ffff);
    return new Ip(true, 0xfe80L << 48, identifier ^ (2L << 56));
  }

  public byte[] bytes() {
    byte[] bytes = new byte[6];
    Bytes.write(bytes, 0, 6, value);
    return bytes;
  }

  @Override
  public String toString() {
    return HexFormat.ofDelimiter(":").formatHex(bytes());
  }
}
