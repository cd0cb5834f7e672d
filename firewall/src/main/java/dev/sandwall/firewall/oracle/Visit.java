package dev.sandwall.firewall.oracle;

import dev.sandwall.firewall.net.Headers;
import dev.sandwall.firewall.oracle.TraceEvent.Action;
import dev.sandwall.firewall.oracle.TraceEvent.Matched;
import dev.sandwall.firewall.rules.Hook;
import dev.sandwall.linux.netlink.Links;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One packet's way through one base chain, the user's or ours, and the chains it jumps to. */
final class Visit {
  final @Nullable Probe probe;
  final Hook hook;
  final Headers headers;
  final int inputIndex;
  final int outputIndex;
  final int mark;
  final List<Matched> matches = new ArrayList<>(0);

  /** Whether it ended at the policy of a NAT chain, which lets nothing in or out. */
  boolean natPolicy;

  Visit(
      @Nullable Probe probe,
      Hook hook,
      Headers headers,
      int inputIndex,
      int outputIndex,
      int mark) {
    this.probe = probe;
    this.hook = hook;
    this.headers = headers;
    this.inputIndex = inputIndex;
    this.outputIndex = outputIndex;
    this.mark = mark;
  }

  /** Whether a packet's journey begins here. One that loops back only goes on. */
  boolean isStart() {
    return probe != null
        && probe.isEntry()
        && !(probe == Probe.INGRESS_ENTRY && inputIndex == Links.LOOPBACK_INDEX);
  }

  /** Whether this is the sighting after the last hook of a path. */
  boolean isPass() {
    return probe == Probe.INPUT_EXIT
        || (probe == Probe.EGRESS_EXIT && outputIndex != Links.LOOPBACK_INDEX);
  }

  /** The match that ended the base chain; null for ours, and for one whose end was not traced. */
  @Nullable Matched conclusion() {
    if (matches.isEmpty()) {
      return null;
    }
    Matched last = matches.getLast();
    return switch (last.action()) {
      case ACCEPT, DROP, REJECT, QUEUE, STEAL -> last;
      case CONTINUE, JUMP, GOTO, RETURN -> null;
    };
  }

  @Nullable Matched drop() {
    Matched last = conclusion();
    return last != null && (last.action() == Action.DROP || last.action() == Action.REJECT)
        ? last
        : null;
  }
}
