package dev.sandwall.firewall.analysis.space;

/** What probes vary. The order is that of the diagrams' variables, and keeps real rules small. */
public enum Field {
  /** The number of the interface that a packet comes in by; the last is the firewall itself. */
  SENDER(8, "from"),
  PROTOCOL(8, "protocol"),
  DESTINATION(0, "dst_ip"),
  DESTINATION_PORT(16, "dst_port"),
  ICMP_TYPE(8, "icmp_type"),
  ICMP_CODE(8, "icmp_code"),
  TCP_FLAGS(8, "tcp_flags"),
  SOURCE(0, "src_ip"),
  SOURCE_PORT(16, "src_port"),
  SOURCE_MAC(48, "src_mac"),
  TTL(8, "ttl"),
  DSCP(6, "dscp"),
  USER(32, "user"),
  GROUP(32, "group");

  private final int width;
  private final String key;

  Field(int width, String key) {
    this.width = width;
    this.key = key;
  }

  /** Its key in a suite. */
  public String key() {
    return key;
  }

  int width(boolean v6) {
    return width > 0 ? width : v6 ? 128 : 32;
  }

  @SuppressWarnings("EnumOrdinal")
  int index() {
    return ordinal();
  }
}
