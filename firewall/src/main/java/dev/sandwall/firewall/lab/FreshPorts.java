package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.net.Ports;
import java.util.BitSet;

/** Source ports that no earlier step has used, from Linux's usual ephemeral range. */
final class FreshPorts {
  private static final int FIRST = 32768;
  private static final int LAST = 60999;

  private final BitSet used = new BitSet();
  private int next = FIRST;

  void markUsed(Ports ports) {
    ports.ranges().forEach(range -> used.set(range.first(), range.last() + 1));
  }

  int next() {
    next = used.nextClearBit(next);
    if (next > LAST) {
      used.clear();
      next = FIRST;
    }
    return next++;
  }
}
