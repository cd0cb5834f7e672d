package dev.sandwall.firewall.analysis.report;

import dev.sandwall.firewall.analysis.Difference;
import dev.sandwall.firewall.analysis.FirewallMap;
import dev.sandwall.firewall.analysis.StarterSuite;
import dev.sandwall.firewall.analysis.Story;
import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.analysis.probe.Reach;
import dev.sandwall.firewall.analysis.probe.Response;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.report.Explanation;
import dev.sandwall.firewall.report.Palette;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.step.Finding;
import dev.sandwall.firewall.step.Status;
import dev.sandwall.firewall.traffic.Observation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/** The answers of explain, map and diff, for a terminal. */
public final class AnalysisText {
  private static final int WIDEST_COLUMN = 36;
  private static final int MOST_LISTED = 10;

  private final StringBuilder text = new StringBuilder();
  private final Palette palette;
  private final boolean verbose;

  /** A verbose text lists every rule that probes could not vary or reach, not the first few. */
  public AnalysisText(Palette palette, boolean verbose) {
    this.palette = palette;
    this.verbose = verbose;
  }

  public String of(Story story) {
    assumptions(story.site());
    finding(story.packet());
    if (story.answer() != null) {
      line("");
      line("The receiver's answer:");
      finding(story.answer());
    }
    Observation sequel = story.sequel();
    Response error = story.error();
    if (sequel != null) {
      line("");
      line(
          "The sender's next packet: "
              + sequel.verdict()
              + " by "
              + Wording.rule(Traces.decider(sequel)));
    }
    if (error != null) {
      line("");
      line(
          (story.packet().verdict() == Verdict.ACCEPT ? "If nothing listens, the" : "The")
              + " sender is "
              + Wording.told(error, story.packet()));
    }
    return text.toString();
  }

  public String of(FirewallMap map, Replay replay) {
    assumptions(map.site());
    List<TrafficRow<FirewallMap.Opening>> rows = TrafficRow.of(map);
    line(rows.isEmpty() ? "No probe passed." : "Open:");
    table(rows, 1, "BY", opening -> List.of(Wording.opening(opening)));
    if (!map.warnings().isEmpty()) {
      line("");
      line("Warnings:");
    }
    for (FirewallMap.Warning warning : map.warnings()) {
      text.append(palette.of(Status.ERROR, "  ! "))
          .append(Palette.safe(warning.message()))
          .append('\n');
      faint("    " + replay.command(warning.witness().packet()));
    }
    witnesses(rows.stream().map(row -> replay.command(row.first().witness().packet())).toList());
    limits(map.reach(), "");
    line("");
    line(Wording.probes(map.reach().probes()));
    return text.toString();
  }

  /** The replay is for the new rules. */
  public String of(Difference difference, Replay replay) {
    assumptions(difference.site());
    var commands = new ArrayList<String>();
    TrafficRow.of(difference)
        .forEach(
            (kind, rows) -> {
              line(kind.title() + ":");
              table(
                  rows,
                  commands.size() + 1,
                  "RULES",
                  change ->
                      List.of(
                          "was " + Wording.outcome(kind, change.before()),
                          "now " + Wording.outcome(kind, change.after())));
              rows.forEach(
                  row -> commands.add(replay.command(row.first().after().witness().packet())));
              line("");
            });
    line(Wording.summary(difference, commands.size()));

    witnesses(commands);
    if (!difference.untested().isEmpty()) {
      line("");
      line(Wording.UNTESTED + ":");
      some(difference.untested().stream().map(Wording::untested).toList());
    }
    limits(difference.before(), " old");
    limits(difference.after(), " new");
    line("");
    line(Wording.probes(difference.probes()));
    return text.toString();
  }

  /** What a starter suite holds and leaves out. */
  public String of(StarterSuite suite) {
    long rules = suite.reached().stream().filter(rule -> rule.kind() != Rule.Kind.POLICY).count();
    int packets =
        suite.cases().stream()
            .flatMap(test -> test.checks().stream())
            .mapToInt(check -> check.samples().size())
            .sum();
    line(
        Wording.count(packets, "packet")
            + " in "
            + Wording.count(suite.cases().size(), "test")
            + " reach "
            + rules
            + " of "
            + Wording.count(suite.reach().ruleset().ruleCount(), "rule")
            + ". \"sandwall test --coverage\" lists the others.");
    unobserved(suite.reach());
    return text.toString();
  }

  private void finding(Observation seen) {
    var finding =
        new Finding(seen.flow() + " from " + seen.sender(), 1, seen.verdict().name(), seen);
    text.append(new Explanation(palette, true).finding(finding, 0));
  }

  private void assumptions(Site site) {
    if (!site.assumptions().isEmpty()) {
      faint("Assumed (--topology describes the real network):");
      some(site.assumptions());
      line("");
    }
  }

  private <T> void table(
      List<TrafficRow<T>> rows, int firstNumber, String heading, Function<T, List<String>> notes) {
    var lines = new ArrayList<List<String>>();
    lines.add(List.of("#", "FROM", "TO", "TRAFFIC", "IP", heading));
    int number = firstNumber;
    for (TrafficRow<T> row : rows) {
      List<String> own = notes.apply(row.first());
      lines.add(
          List.of(
              String.valueOf(number++),
              row.from(),
              row.to(),
              row.services(),
              row.family(),
              own.getFirst()));
      own.stream().skip(1).forEach(note -> lines.add(List.of("", "", "", "", "", note)));
    }
    int[] widths = new int[5];
    Arrays.setAll(
        widths,
        i ->
            lines.stream()
                .mapToInt(cells -> cells.get(i).length())
                .filter(n -> n <= WIDEST_COLUMN)
                .max()
                .orElse(0));
    for (List<String> cells : rows.isEmpty() ? List.<List<String>>of() : lines) {
      var line = new StringBuilder("  ");
      int column = line.length();
      for (int i = 0; i < widths.length; i++) {
        column += widths[i] + 2;
        line.append(cells.get(i)).repeat(' ', Math.max(2, column - line.length()));
      }
      line(line + cells.getLast());
    }
    if (rows.stream().anyMatch(row -> row.services().contains("*"))) {
      faint("  * less what earlier rules decide, which is too much to list");
    }
  }

  private void witnesses(List<String> commands) {
    if (!commands.isEmpty()) {
      line("");
      line("A packet that was sent for each:");
    }
    for (int i = 0; i < commands.size(); i++) {
      faint("  " + (i + 1) + "  " + commands.get(i));
    }
  }

  private void limits(Reach reach, String side) {
    if (!reach.unvaried().isEmpty()) {
      line("");
      line(
          "Probes could not vary a match of "
              + Wording.count(reach.unvaried().size(), (side + " rule").strip())
              + ":");
      some(
          reach.unvaried().entrySet().stream()
              .map(one -> Wording.rule(one.getKey()) + "  [" + one.getValue().words() + "]")
              .toList());
    }
    if (!reach.unreached().isEmpty()) {
      line("");
      line(
          "No probe matched "
              + Wording.count(reach.unreached().size(), (side + " rule").strip())
              + ":");
      some(reach.unreached().stream().map(Wording::rule).toList());
    }
    unobserved(reach);
  }

  private void unobserved(Reach reach) {
    reach
        .unobserved()
        .forEach((why, count) -> line(Wording.count(count, "probe") + " got no verdict: " + why));
  }

  private void some(List<String> lines) {
    int shown = verbose ? lines.size() : Math.min(lines.size(), MOST_LISTED);
    lines.subList(0, shown).forEach(line -> faint("  " + line));
    if (shown < lines.size()) {
      faint("  ... and " + (lines.size() - shown) + " more, which -v lists");
    }
  }

  private void faint(String line) {
    text.append(palette.faint(Palette.safe(line))).append('\n');
  }

  private void line(String line) {
    text.append(Palette.safe(line)).append('\n');
  }
}
