package dev.sandwall.firewall.step;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Outcome;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.firewall.traffic.Sweep;
import dev.sandwall.firewall.traffic.Tally;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Forges packets, every one of which must meet every expectation.
 *
 * @param accepted how many must be accepted, while rules drop the rest
 */
public record PacketStep(Packet packet, List<Expectation> expectations, @Nullable Integer accepted)
    implements Step {

  public PacketStep {
    expectations = List.copyOf(expectations);
    if (expectations.isEmpty() && accepted == null) {
      throw SandwallException.badInput(
          "the step does not say what it expects",
          "add expected_verdict: ACCEPT, DROP, REJECT or LOST");
    }
    if (expectations.stream().anyMatch(Expectation.HasResult.class::isInstance)) {
      throw SandwallException.badInput("a packet has a verdict, and only a connection a result");
    }
  }

  public static PacketStep expecting(Verdict verdict, Packet packet) {
    return new PacketStep(packet, List.of(new Expectation.HasVerdict(verdict)), null);
  }

  @Override
  public String kind() {
    return "packet";
  }

  @Override
  public StepResult run(Lab lab) {
    Verdict verdict = null;
    boolean asksReply = false;
    boolean asksArrival = false;
    for (Expectation expectation : expectations) {
      verdict = expectation instanceof Expectation.HasVerdict has ? has.verdict() : verdict;
      asksReply |= expectation instanceof Expectation.HasReply;
      asksArrival |= expectation instanceof Expectation.Arrives;
    }
    var sweep = new Sweep(asksReply ? packet.withAnswer() : packet, lab.topology());
    var met = new Tally();
    var unmet = new Tally();
    lab.sweep(
        sweep,
        asksReply || asksArrival || sweep.size() == 1,
        seen -> (mismatches(seen).isEmpty() ? met : unmet).accept(seen));

    List<Outcome> outcomes = new ArrayList<>(unmet.outcomes());
    var mismatches = new ArrayList<String>();
    outcomes.forEach(outcome -> mismatches.addAll(mismatches(outcome.example())));
    outcomes.addAll(met.outcomes());
    String expected = verdict == null ? "" : verdict.name();
    String observed = outcomes.getFirst().example().verdict().name();
    if (accepted != null) {
      expected = accepted + " accepted";
      observed = acceptedOf(outcomes) + " accepted";
      if (!expected.equals(observed)) {
        mismatches.addFirst(Expectation.differs(expected, observed));
      }
    }
    return StepResult.of(kind(), sweep.toString(), expected, observed)
        .judged(List.copyOf(new LinkedHashSet<>(mismatches)), findings(outcomes));
  }

  /** Each outcome of a sweep, in words. */
  public static List<Finding> findings(List<Outcome> outcomes) {
    var findings = new ArrayList<Finding>();
    for (Outcome outcome : outcomes) {
      Observation example = outcome.example();
      Flow flow = example.flow();
      String ports =
          outcome.destinationPorts().size() > 1 ? " to ports " + outcome.destinationPorts() : "";
      String subject =
          outcome.count() == 1
              ? flow.toString()
              : outcome.count() + " packets" + ports + ", first " + flow;
      findings.add(new Finding(subject, outcome.count(), example.verdict().name(), example));
    }
    return findings;
  }

  private List<String> mismatches(Observation seen) {
    if (accepted != null && seen.verdict() == Verdict.LOST) {
      return List.of(Expectation.differs("the rules to decide every packet", Verdict.LOST));
    }
    return Expectation.mismatches(expectations, seen);
  }

  private static int acceptedOf(List<Outcome> outcomes) {
    return outcomes.stream()
        .filter(outcome -> outcome.example().verdict() == Verdict.ACCEPT)
        .mapToInt(Outcome::count)
        .sum();
  }
}
