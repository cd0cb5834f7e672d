package dev.sandwall.firewall.oracle;

import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.rules.Hook;
import dev.sandwall.firewall.rules.Rule;
import org.jspecify.annotations.Nullable;

/** One thing that happened to a packet inside the firewall. */
public sealed interface TraceEvent {
  /** What a rule or policy did with the packet. */
  enum Action {
    ACCEPT,
    DROP,
    REJECT,
    /** The rule matched and gave no verdict, as a counter or a log does. */
    CONTINUE,
    JUMP,
    GOTO,
    RETURN,
    QUEUE,
    /** The rule took the packet for itself, as synproxy and fwd do. */
    STEAL
  }

  /** It came in by an interface, or with none from the firewall's own stack. */
  record Entered(@Nullable String interfaceName) implements TraceEvent {}

  /** A rule matched, or a policy applied. */
  record Matched(Hook hook, Rule rule, Action action) implements TraceEvent {}

  /** Its addresses or ports became these. */
  record Translated(Flow flow) implements TraceEvent {}

  /** It passed its last hook, and left by an interface or with none was delivered locally. */
  record Passed(@Nullable String interfaceName) implements TraceEvent {}
}
