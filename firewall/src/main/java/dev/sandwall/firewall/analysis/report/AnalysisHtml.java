package dev.sandwall.firewall.analysis.report;

import dev.sandwall.firewall.analysis.Difference;
import dev.sandwall.firewall.analysis.FirewallMap;
import dev.sandwall.firewall.analysis.coverage.Coverage;
import dev.sandwall.firewall.analysis.probe.Reach;
import dev.sandwall.firewall.analysis.probe.Sample;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.run.FirewallTest;
import dev.sandwall.firewall.run.Summary;
import dev.sandwall.firewall.run.TestCase;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.Finding;
import dev.sandwall.firewall.step.Status;
import dev.sandwall.firewall.step.StepResult;
import dev.sandwall.firewall.topology.Topology;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The pages of test, map and diff. */
public final class AnalysisHtml {
  private static final int FINDINGS_SHOWN = 5;

  private AnalysisHtml() {}

  /** The results are those of the tests, in their order. */
  public static String of(
      List<TestCase> tests, List<TestResult> results, List<Coverage.Entry> coverage) {
    var page = new Page("Sandwall tests");
    Summary summary = Summary.EMPTY;
    for (TestResult result : results) {
      summary = summary.plus(result);
    }
    page.element(
        "p",
        "",
        summary.passed()
            + " passed, "
            + summary.failed()
            + " failed, "
            + Wording.count(summary.errors(), "error")
            + ". Reached "
            + CoverageText.totals(coverage)
            + ".");
    Topology drawn = null;
    for (int i = 0; i < results.size(); i++) {
      if (tests.get(i) instanceof FirewallTest test && !test.topology().equals(drawn)) {
        drawn = test.topology();
        Drawings.topology(page.heading(test.location().file()), drawn);
      }
      TestResult result = results.get(i);
      boolean passed = result.status() == Status.PASSED;
      page.begin("details", passed && results.size() > FINDINGS_SHOWN ? "" : "open")
          .begin("summary", "");
      badge(page, result.status()).text(" " + result.name()).end();
      result.steps().forEach(step -> step(page, step));
      if (result.problem() != null) {
        page.element("p", "class='bad'", result.problem().toString());
      }
      page.end();
    }
    Drawings.rules(page.heading("Rules"), coverage, true);
    return page.finish();
  }

  public static String of(FirewallMap map, Replay replay) {
    var page = new Page("What is open");
    page.element("p", "", Wording.probes(map.reach().probes()));
    site(page, map.site());
    if (!map.warnings().isEmpty()) {
      page.heading("Warnings");
    }
    for (FirewallMap.Warning warning : map.warnings()) {
      page.begin("details", "").element("summary", "class='warning'", warning.message());
      witness(page, warning.witness(), replay).end();
    }
    Grid.draw(page.heading("From where to where"), map);

    page.heading("By which rule")
        .table("", List.of("From", "To", "Traffic", "IP", "Rule, and a packet that was sent"));
    for (TrafficRow<FirewallMap.Opening> row : TrafficRow.of(map)) {
      cells(page, row).begin("details", "").element("summary", "", Wording.opening(row.first()));
      witness(page, row.first().witness(), replay).end().end().end();
    }
    reach(page.end().end(), "Rules", map.reach());
    return page.finish();
  }

  /** The replay is for the new rules. */
  public static String of(Difference difference, Replay replay) {
    var page = new Page("What changes");
    Map<Difference.Kind, List<TrafficRow<Difference.Change>>> rows = TrafficRow.of(difference);
    page.element(
        "p",
        "",
        Wording.summary(difference, rows.values().stream().mapToInt(List::size).sum())
            + " "
            + Wording.probes(difference.probes()));
    rows.forEach(
        (kind, own) -> {
          page.heading(kind.title())
              .table(
                  "", List.of("From", "To", "Traffic", "IP", "Rules, and a packet that was sent"));
          own.forEach(row -> change(cells(page, row), row.first(), replay).end().end());
          page.end().end();
        });
    if (!difference.untested().isEmpty()) {
      page.heading(Wording.UNTESTED)
          .list(difference.untested().stream().map(Wording::untested).toList());
    }
    site(page, difference.site());
    reach(page, "Old rules", difference.before());
    reach(page, "New rules", difference.after());
    return page.finish();
  }

  private static Page change(Page page, Difference.Change change, Replay replay) {
    page.begin("details", "")
        .begin("summary", "")
        .text("now " + Wording.outcome(change.kind(), change.after()));
    page.element("span", "class='was'", "was " + Wording.outcome(change.kind(), change.before()))
        .end();
    outcome(page, "Old", change.before());
    outcome(page, "New", change.after());
    return page.element("code", "", replay.command(change.after().witness().packet())).end();
  }

  private static void outcome(Page page, String side, Difference.Outcome outcome) {
    Drawings.path(page.element("p", "", side), outcome.shown().seen());
    if (outcome.response() != null) {
      Drawings.path(page, outcome.response());
    }
  }

  private static void step(Page page, StepResult step) {
    badge(page.begin("div", "class='step'").begin("p", ""), step.status())
        .text(" " + step.kind() + " " + step.title())
        .end();
    step.mismatches().forEach(mismatch -> page.element("p", "class='bad'", mismatch));
    for (Finding finding : step.findings().stream().limit(FINDINGS_SHOWN).toList()) {
      Drawings.path(
          page.element("p", "class='faint'", finding.outcome() + ": " + finding.subject()),
          finding.evidence());
    }
    step.steps().forEach(inner -> step(page, inner));
    page.end();
  }

  private static Page badge(Page page, Status status) {
    return page.element(
        "span",
        status == Status.PASSED ? "class='badge good'" : "class='badge bad'",
        status.name().toLowerCase(Locale.ROOT));
  }

  private static void site(Page page, Site site) {
    Drawings.topology(page.heading("Topology"), site.topology());
    page.list(site.assumptions().stream().map(assumption -> "Assumed: " + assumption).toList());
  }

  /** Leaves the row and its last cell open. */
  private static Page cells(Page page, TrafficRow<?> row) {
    page.begin("tr", "");
    Stream.of(row.from(), row.to(), row.services(), row.family())
        .forEach(cell -> page.element("td", "", cell));
    return page.begin("td", "");
  }

  private static Page witness(Page page, Sample sample, Replay replay) {
    Drawings.path(page, sample.seen());
    return page.element("code", "", replay.command(sample.packet()));
  }

  private static void reach(Page page, String heading, Reach reach) {
    page.heading(heading);
    reach
        .unobserved()
        .forEach(
            (why, count) ->
                page.element(
                    "p", "class='bad'", Wording.count(count, "probe") + " got no verdict: " + why));
    page.list(
        reach.unvaried().entrySet().stream()
            .map(
                one -> "Not varied (" + one.getValue().words() + "): " + Wording.rule(one.getKey()))
            .toList());
    var unreached = new HashSet<>(reach.unreached());
    Drawings.rules(
        page,
        reach.ruleset().chains().stream()
            .flatMap(chain -> chain.rules().stream())
            .sorted(
                Comparator.comparingInt(
                    rule -> rule.location() == null ? 0 : rule.location().line()))
            .map(rule -> new Coverage.Entry(rule, unreached.contains(rule) ? 0 : 1, List.of()))
            .toList(),
        false);
  }
}
