package dev.sandwall.junit;

import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.step.Expectation;
import dev.sandwall.firewall.step.PacketStep;
import dev.sandwall.firewall.traffic.Outcome;
import java.util.List;

/** Assertions on the verdict of forged packets. */
public abstract class VerdictAssert<S extends VerdictAssert<S, A>, A> extends DecisionAssert<S, A> {
  VerdictAssert(A actual, Class<?> type, List<Outcome> outcomes) {
    super(actual, type, "packet", PacketStep.findings(outcomes));
  }

  /** Delivered to the firewall, or sent on. */
  public S isAccepted() {
    return hasVerdict(Verdict.ACCEPT);
  }

  /** Dropped by a rule or a policy. A reject rule counts. */
  public S isDropped() {
    return hasVerdict(Verdict.DROP);
  }

  /** Dropped by a reject rule. */
  public S isRejected() {
    return hasVerdict(Verdict.REJECT);
  }

  /** Discarded by the kernel, and not by a rule. */
  public S isLost() {
    return hasVerdict(Verdict.LOST);
  }

  public S hasVerdict(Verdict verdict) {
    return meets(new Expectation.HasVerdict(verdict));
  }
}
