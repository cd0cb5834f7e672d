package dev.sandwall.firewall.net;

import org.jspecify.annotations.Nullable;

/** Ethernet headers. */
public final class Ethernet {
  public static final int HEADER_LENGTH = 14;
  public static final int IPV4 = 0x0800;
  public static final int ARP = 0x0806;
  public static final int VLAN = 0x8100;
  public static final int IPV6 = 0x86dd;

  /** IEEE's type for local experiments, which our canaries and markers use. */
  public static final int EXPERIMENT = 0x88b5;

  private Ethernet() {}

  public static int typeOf(Flow flow) {
    return flow.v6() ? IPV6 : IPV4;
  }

  public static byte[] header(Mac source, Mac destination, @Nullable Integer vlan, int etherType) {
    byte[] header = new byte[vlan == null ? HEADER_LENGTH : HEADER_LENGTH + 4];
    Bytes.write(header, 0, 6, destination.value());
    Bytes.write(header, 6, 6, source.value());
    if (vlan != null) {
      Bytes.write(header, 12, 4, VLAN << 16 | vlan);
    }
    Bytes.write(header, header.length - 2, 2, etherType);
    return header;
  }
}
