package dev.sandwall.firewall.traffic;

import java.util.Locale;

/** What the firewall sent or passed back to a packet's sender. */
public enum Reply {
  NONE,
  TCP_RESET,
  ICMP_UNREACHABLE,
  /** Any other answer, such as an echo reply or time exceeded. */
  OTHER;

  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
