package dev.sandwall.firewall.step;

import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.traffic.ConnectionReport;
import dev.sandwall.firewall.traffic.Evidence;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Reply;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One thing that should be true of a packet or a connection. Suites and assertions share these. */
public sealed interface Expectation {
  /** How the evidence differs, in words; null if it meets this. */
  @Nullable String mismatch(Evidence evidence);

  /** A packet's verdict. */
  record HasVerdict(Verdict verdict) implements Expectation {
    @Override
    public @Nullable String mismatch(Evidence evidence) {
      Verdict seen = ((Observation) evidence).verdict();
      return seen.meets(verdict) ? null : differs(verdict, seen);
    }
  }

  /** What comes back to a packet's sender. */
  record HasReply(Reply reply) implements Expectation {
    @Override
    public @Nullable String mismatch(Evidence evidence) {
      Reply seen = ((Observation) evidence).reply();
      return seen == reply
          ? null
          : differs(
              "the reply " + reply.label(),
              seen == null ? "nothing, for lack of looking" : seen.label());
    }
  }

  /** A connection's result. */
  record HasResult(ConnectionReport.Result result) implements Expectation {
    @Override
    public @Nullable String mismatch(Evidence evidence) {
      ConnectionReport.Result seen = ((ConnectionReport) evidence).result();
      return seen == result ? null : differs(result.label(), seen.label());
    }
  }

  record Arrives(ExpectedArrival arrival) implements Expectation {
    @Override
    public @Nullable String mismatch(Evidence evidence) {
      return arrival.isMetBy(evidence.arrival())
          ? null
          : differs(
              "arrival at " + arrival,
              evidence.arrival() == null ? "no arrival" : "arrival at " + evidence.arrival());
    }
  }

  /** The deciding rule's chain: its name alone, or behind its table's, or its family's too. */
  record InChain(String name) implements Expectation {
    @Override
    public @Nullable String mismatch(Evidence evidence) {
      Rule rule = evidence.decidedBy();
      if (rule == null) {
        return differs("a decision in chain " + name, "none by any chain");
      }
      String inTable = rule.table() + " " + rule.chain();
      return List.of(rule.chain(), inTable, rule.family() + " " + inTable).contains(name)
          ? null
          : differs("a decision in chain " + name, "one in " + rule.chain());
    }
  }

  /** A part of the deciding rule's text. Any run of blanks matches any other. */
  record ByRule(String text) implements Expectation {
    @Override
    public @Nullable String mismatch(Evidence evidence) {
      Rule rule = evidence.decidedBy();
      if (rule != null
          && (rule.text().contains(text) || squeeze(rule.text()).contains(squeeze(text)))) {
        return null;
      }
      return differs(
          "a deciding rule with \"" + text + "\"",
          rule == null ? "none" : "\"" + rule.text() + "\"");
    }

    private static String squeeze(String words) {
      return words.strip().replaceAll("\\s+", " ");
    }
  }

  /** The mismatches of several expectations. */
  static List<String> mismatches(List<Expectation> expectations, Evidence evidence) {
    List<String> unmet = List.of();
    for (Expectation expectation : expectations) {
      String mismatch = expectation.mismatch(evidence);
      if (mismatch != null) {
        unmet = new ArrayList<>(unmet);
        unmet.add(mismatch);
      }
    }
    return unmet;
  }

  /** The one wording of a mismatch. */
  static String differs(Object expected, Object observed) {
    return "expected " + expected + ", observed " + observed;
  }
}
