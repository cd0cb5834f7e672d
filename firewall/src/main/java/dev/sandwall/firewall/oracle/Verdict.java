package dev.sandwall.firewall.oracle;

/** What the kernel was observed to do with a packet. */
public enum Verdict {
  /** It passed the last hook of its path: delivered locally, or sent on. */
  ACCEPT,
  /** A rule or a policy dropped it. */
  DROP,
  /** A reject rule dropped it. */
  REJECT,
  /** The kernel discarded it, and no rule did. */
  LOST;

  /** A rejected packet is dropped too; a silent drop is no rejection. */
  public boolean meets(Verdict expected) {
    return this == expected || (this == REJECT && expected == DROP);
  }
}
