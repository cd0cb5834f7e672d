package dev.sandwall.firewall.report;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.Finding;
import dev.sandwall.firewall.step.Status;
import dev.sandwall.firewall.step.StepResult;
import dev.sandwall.firewall.traffic.Evidence;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Reply;
import dev.sandwall.firewall.traffic.TrackedConnection;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Tells people what was observed. Every report and assertion message uses these words. */
public final class Explanation {
  private static final int FINDINGS_SHOWN = 5;
  private static final int EVENTS_SHOWN = 40;
  private static final int OUTPUT_LINES_SHOWN = 20;
  private static final int CONNTRACK_SHOWN = 10;
  private static final int LONGEST_LINE = 400;

  private final StringBuilder text = new StringBuilder();
  private final Palette palette;
  private final boolean verbose;

  /** A verbose explanation also covers the steps that passed, and conntrack. */
  public Explanation(Palette palette, boolean verbose) {
    this.palette = palette;
    this.verbose = verbose;
  }

  /** What went wrong in a test, without colour. */
  public static String of(TestResult result) {
    return new Explanation(Palette.PLAIN, false).test(result, 0).toString();
  }

  public Explanation test(TestResult result, int indent) {
    result.steps().forEach(step -> step(step, indent));
    if (result.problem() != null) {
      problem(result.problem(), indent);
    }
    if (verbose) {
      some(
          result.conntrack(),
          CONNTRACK_SHOWN,
          indent,
          "conntrack entries",
          entry -> line(indent, describe(entry), palette::faint));
    }
    return this;
  }

  public Explanation step(StepResult step, int indent) {
    boolean bare = step.status() == Status.ERROR && step.steps().isEmpty();
    if (bare || (step.status() == Status.PASSED && !verbose)) {
      return this;
    }
    Location place = step.location();
    line(
        indent,
        (place == null ? "" : place.withoutColumn() + ": ") + step.kind() + " " + step.title());
    some(
        step.mismatches(),
        FINDINGS_SHOWN,
        indent + 1,
        "mismatches",
        mismatch -> line(indent + 1, mismatch, words -> palette.of(Status.FAILED, words)));
    if (step.mismatches().isEmpty() && step.findings().isEmpty() && !step.observed().isEmpty()) {
      line(indent + 1, step.observed());
    }
    some(
        step.findings(),
        FINDINGS_SHOWN,
        indent + 1,
        "outcomes",
        finding -> finding(finding, indent + 1));
    List<String> output = step.output().lines().toList();
    for (String printed :
        output.subList(Math.max(0, output.size() - OUTPUT_LINES_SHOWN), output.size())) {
      line(indent + 1, "| " + printed, palette::faint);
    }
    step.steps().forEach(inner -> step(inner, indent + 1));
    return this;
  }

  public Explanation finding(Finding finding, int indent) {
    Evidence evidence = finding.evidence();
    boolean counted = finding.count() == 1 || evidence instanceof Observation;
    line(
        indent,
        finding.outcome()
            + ": "
            + finding.subject()
            + (counted ? "" : ", and " + (finding.count() - 1) + " more"));
    Rule rule = evidence.decidedBy();
    if (rule != null) {
      line(indent + 1, "decided by " + rule);
    }
    if (evidence.cause() != null) {
      line(indent + 1, "likely cause: " + evidence.cause());
    }
    List<TraceEvent> path = evidence.path();
    int skipped = Math.max(0, path.size() - EVENTS_SHOWN);
    for (int i = 0; i < path.size(); i++) {
      if (i == 1 && skipped > 0) {
        line(indent + 1, "... " + skipped + " more rules matched", palette::faint);
        i += skipped;
      }
      line(indent + 1, describe(path.get(i)), palette::faint);
    }
    if (evidence.arrival() != null) {
      line(indent + 1, "arrived at " + evidence.arrival());
    }
    if (evidence instanceof Observation packet
        && packet.reply() != null
        && packet.reply() != Reply.NONE) {
      line(indent + 1, "reply: " + packet.reply().label());
    }
    return this;
  }

  public Explanation problem(Problem problem, int indent) {
    String label = problem.kind().name().toLowerCase(Locale.ROOT) + " error: ";
    String place = problem.location() == null ? "" : problem.location() + ": ";
    (place + label + problem.message()).lines().forEach(words -> line(indent, words));
    if (problem.hint() != null) {
      line(indent, "hint: " + problem.hint());
    }
    return this;
  }

  @Override
  public String toString() {
    return text.toString();
  }

  private static String describe(TraceEvent event) {
    return switch (event) {
      case TraceEvent.Entered entered ->
          entered.interfaceName() == null
              ? "sent by the firewall"
              : "in by " + entered.interfaceName();
      case TraceEvent.Matched matched -> describe(matched);
      case TraceEvent.Translated translated -> "translated to " + translated.flow();
      case TraceEvent.Passed passed ->
          passed.interfaceName() == null
              ? "delivered to the firewall"
              : "out by " + passed.interfaceName();
    };
  }

  private static String describe(TraceEvent.Matched matched) {
    Rule rule = matched.rule();
    String hook = matched.hook().label();
    return hook
        + " ".repeat(12 - hook.length())
        + String.join(" ", rule.family(), rule.table(), rule.chain())
        + ": "
        + rule.text()
        + (rule.location() == null ? "" : "  [" + rule.location() + "]");
  }

  private static String describe(TrackedConnection entry) {
    boolean translated = !entry.reply().equals(entry.original().reversed());
    return "conntrack: "
        + entry.original()
        + " "
        + entry.state()
        + (translated ? ", answered by " + entry.reply() : "");
  }

  private <T> void some(List<T> all, int most, int indent, String what, Consumer<T> each) {
    all.stream().limit(most).forEach(each);
    if (all.size() > most) {
      line(indent, "... and " + (all.size() - most) + " more " + what, palette::faint);
    }
  }

  private void line(int indent, String words) {
    line(indent, words, UnaryOperator.identity());
  }

  private void line(int indent, String words, UnaryOperator<String> style) {
    String shown = words.length() > LONGEST_LINE ? words.substring(0, LONGEST_LINE) + "..." : words;
    text.repeat("  ", indent).append(style.apply(Palette.safe(shown))).append('\n');
  }
}
