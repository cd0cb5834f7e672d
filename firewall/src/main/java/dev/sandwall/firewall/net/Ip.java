package dev.sandwall.firewall.net;

import dev.sandwall.firewall.SandwallException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.nio.ByteBuffer;
import java.util.StringJoiner;

/** An IPv4 or IPv6 address. IPv4 lives in the last 32 bits. */
public record Ip(boolean v6, long high, long low) {
  private static final long V4_MAPPED = 0xffff_0000_0000L;

  /** Parses a literal. Names are never looked up. */
  public static Ip parse(String text) {
    try {
      if (text.indexOf(':') < 0) {
        Ip ip = of(Inet4Address.ofLiteral(text).getAddress());
        // The library also takes forms such as 10.1 and 010.0.0.1, on which tools disagree.
        if (ip.toString().equals(text)) {
          return ip;
        }
      } else if (text.indexOf('%') < 0) {
        Ip ip = of(Inet6Address.ofLiteral(text).getAddress());
        return ip.v6 ? ip : new Ip(true, 0, V4_MAPPED | ip.low);
      }
    } catch (IllegalArgumentException notALiteral) {
      // Reported below.
    }
    throw SandwallException.badInput(
        "\"" + text + "\" is not an IP address",
        "write one such as 192.0.2.1 or \"2001:db8::1\", without a prefix length");
  }

  public static Ip of(byte[] bytes) {
    return read(bytes.length == 16, bytes, 0);
  }

  /** The address of no host: 0.0.0.0 or ::. */
  public static Ip any(boolean v6) {
    return new Ip(v6, 0, 0);
  }

  static Ip read(boolean v6, byte[] bytes, int offset) {
    return v6
        ? new Ip(true, Bytes.read(bytes, offset, 8), Bytes.read(bytes, offset + 8, 8))
        : new Ip(false, 0, Bytes.read(bytes, offset, 4));
  }

  public byte[] bytes() {
    return v6
        ? ByteBuffer.allocate(16).putLong(high).putLong(low).array()
        : ByteBuffer.allocate(4).putInt((int) low).array();
  }

  public int bits() {
    return v6 ? 128 : 32;
  }

  public String family() {
    return v6 ? "IPv6" : "IPv4";
  }

  public boolean isMulticast() {
    return v6 ? high >>> 56 == 0xff : low >>> 28 == 0xe;
  }

  public boolean isLinkLocal() {
    return v6 && high >>> 54 == 0x3fa;
  }

  /** This address with all but its first bits cleared. */
  public Ip masked(int prefixLength) {
    int hostBits = bits() - prefixLength;
    return new Ip(v6, high & ~ones(hostBits - 64), low & ~ones(hostBits));
  }

  // Written out because every packet is compared, and the generated methods are slow to link.
  @Override
  public boolean equals(Object other) {
    return other instanceof Ip ip && low == ip.low && high == ip.high && v6 == ip.v6;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(high * 31 + low);
  }

  /** The usual form: for IPv6, that of RFC 5952. */
  @Override
  public String toString() {
    if (!v6) {
      return (low >> 24) + "." + (low >> 16 & 0xff) + "." + (low >> 8 & 0xff) + "." + (low & 0xff);
    }
    int gapStart = 0;
    int gapLength = 0;
    for (int i = 0, run = 0; i < 8; i++) {
      run = group(i) == 0 ? run + 1 : 0;
      if (run > gapLength) {
        gapLength = run;
        gapStart = i + 1 - run;
      }
    }
    return gapLength < 2
        ? groups(0, 8)
        : groups(0, gapStart) + "::" + groups(gapStart + gapLength, 8);
  }

  private String groups(int from, int to) {
    var text = new StringJoiner(":");
    for (int i = from; i < to; i++) {
      text.add(Integer.toHexString(group(i)));
    }
    return text.toString();
  }

  private int group(int index) {
    return (int) ((index < 4 ? high : low) >>> (48 - index % 4 * 16)) & 0xffff;
  }

  private static long ones(int count) {
    return count >= 64 ? -1 : count <= 0 ? 0 : (1L << count) - 1;
  }
}
