package dev.sandwall.firewall.oracle;

import dev.sandwall.firewall.rules.Hook;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A chain of ours. An entry runs before the user's chains of its hook, and an exit after them. */
enum Probe {
  INGRESS_ENTRY(Hook.INGRESS),
  OUTPUT_ENTRY(Hook.OUTPUT),
  /** The kernel's own ARP packets pass no IP hook, so they need arming of their own. */
  ARP_ENTRY(Hook.OUTPUT),
  PREROUTING_EXIT(Hook.PREROUTING),
  INPUT_EXIT(Hook.INPUT),
  POSTROUTING_EXIT(Hook.POSTROUTING),
  EGRESS_EXIT(Hook.EGRESS);

  private static final Map<String, Probe> BY_CHAIN = new HashMap<>();

  static {
    for (Probe probe : values()) {
      BY_CHAIN.put(probe.chain, probe);
    }
  }

  final Hook hook;
  final String chain = name().toLowerCase(Locale.ROOT);

  Probe(Hook hook) {
    this.hook = hook;
  }

  static @Nullable Probe ofChain(String chain) {
    return BY_CHAIN.get(chain);
  }

  boolean isEntry() {
    return this == INGRESS_ENTRY || this == OUTPUT_ENTRY || this == ARP_ENTRY;
  }
}
