package dev.sandwall.firewall.net;

import dev.sandwall.firewall.SandwallException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** The flags of a TCP header, from its lowest bit. */
public enum TcpFlag {
  FIN(0x01),
  SYN(0x02),
  RST(0x04),
  PSH(0x08),
  ACK(0x10),
  URG(0x20),
  ECE(0x40),
  CWR(0x80);

  private final int bit;

  TcpFlag(int bit) {
    this.bit = bit;
  }

  /** Parses a name or its first letter, in any letter case. */
  public static TcpFlag parse(String text) {
    for (TcpFlag flag : values()) {
      if (flag.name().equalsIgnoreCase(text)
          || flag.name().substring(0, 1).equalsIgnoreCase(text)) {
        return flag;
      }
    }
    throw SandwallException.badInput(
        "\"" + text + "\" is not a TCP flag",
        "list any of FIN, SYN, RST, PSH, ACK, URG, ECE and CWR, or their first letters: [S, A]");
  }

  public static int bits(Collection<TcpFlag> flags) {
    int bits = 0;
    for (TcpFlag flag : flags) {
      bits |= flag.bit;
    }
    return bits;
  }

  public static List<TcpFlag> of(int bits) {
    return Arrays.stream(values()).filter(flag -> flag.isIn(bits)).toList();
  }

  public boolean isIn(int bits) {
    return (bits & bit) != 0;
  }
}
