package dev.sandwall.firewall.analysis.model;

/** Why probes cannot steer a match. */
public enum Unvaried {
  RATE("a rate, quota or count"),
  /**
   * As {@link #RATE}, where the rule does not show whether it matches before or after the limit.
   */
  NAMED_RATE("a rate, quota or count"),
  MEMORY("it remembers packets"),
  HISTORY("it depends on earlier packets"),
  TIME("the time"),
  RANDOM("a random number, counter or hash"),
  REWRITE("it rewrites the packet"),
  EXTENSION("an iptables match that is not read"),
  ERRORS("no host of the network can send the ICMP errors that it decides"),
  OTHER("a field that probes leave alone");

  private final String words;

  Unvaried(String words) {
    this.words = words;
  }

  public String words() {
    return words;
  }

  /** Whether a packet that meets it can change the fate of a later one. */
  boolean keepsState() {
    return this == RATE || this == NAMED_RATE || this == MEMORY;
  }

  /** Whether the same packet may fare differently in another run. */
  boolean isErratic() {
    return this == TIME || this == RANDOM;
  }

  /** Whether only the kernel can tell if a first packet matches. */
  boolean needsAsking() {
    return this == NAMED_RATE || this == TIME || this == EXTENSION || this == OTHER;
  }
}
