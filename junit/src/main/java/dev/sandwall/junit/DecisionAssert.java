package dev.sandwall.junit;

import dev.sandwall.firewall.step.Expectation;
import dev.sandwall.firewall.step.Finding;
import dev.sandwall.firewall.step.StepResult;
import java.util.List;

/** Assertions on the rule that decided: the drop, else the last accepting rule. */
public abstract class DecisionAssert<S extends DecisionAssert<S, A>, A>
    extends ExplainedAssert<S, A> {
  private final String kind;
  private final List<Finding> findings;

  DecisionAssert(A actual, Class<?> type, String kind, List<Finding> findings) {
    super(actual, type);
    this.kind = kind;
    this.findings = findings;
  }

  /** The deciding rule's text contains this. */
  public S byRule(String text) {
    return meets(new Expectation.ByRule(text));
  }

  /** The deciding rule is in this chain: "input", "filter input" or "inet filter input". */
  public S inChain(String name) {
    return meets(new Expectation.InChain(name));
  }

  final S meets(Expectation expectation) {
    for (Finding finding : findings) {
      List<String> unmet = Expectation.mismatches(List.of(expectation), finding.evidence());
      require(
          StepResult.of(kind, finding.subject(), "", finding.outcome())
              .judged(unmet, List.of(finding)));
    }
    return myself;
  }
}
