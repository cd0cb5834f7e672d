package dev.sandwall.firewall.analysis.report;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.analysis.coverage.Coverage;
import dev.sandwall.firewall.analysis.coverage.Mutant;
import dev.sandwall.firewall.analysis.coverage.Mutation;
import dev.sandwall.firewall.report.Palette;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Coverage and mutation, for a terminal and for LCOV's readers. */
public final class CoverageText {
  private static final int MOST_LISTED = 50;

  private CoverageText() {}

  /** The totals, and what no test reached; if verbose, every rule with its count. */
  public static String of(List<Coverage.Entry> entries, boolean verbose) {
    var text = new StringBuilder("\nCoverage: " + totals(entries) + "\n");
    Map<String, List<Coverage.Entry>> files = byFile(entries);
    if (files.size() > 1) {
      files.forEach(
          (file, own) ->
              text.append("  ")
                  .append(Palette.safe(file))
                  .append(": ")
                  .append(totals(own))
                  .append('\n'));
    }
    if (verbose) {
      list(
          text,
          "Packets that matched:",
          entries.stream()
              .map(one -> String.format(Locale.ROOT, "%7d  %s", one.hits(), one.rule())),
          true);
    } else {
      list(
          text,
          "No test reached:",
          entries.stream().filter(one -> one.hits() == 0).map(one -> one.rule().toString()),
          false);
    }
    return text.toString();
  }

  public static String of(Mutation mutation, boolean verbose) {
    int total = mutation.noticed() + mutation.survivors().size();
    var text =
        new StringBuilder(
            "\nMutation: tests noticed "
                + mutation.noticed()
                + " of "
                + Wording.count(total, "change")
                + "\n");
    list(
        text, "No test noticed:", mutation.survivors().stream().map(CoverageText::change), verbose);
    list(
        text,
        "Could not be tried:",
        mutation.untried().entrySet().stream()
            .map(one -> change(one.getKey()) + ": " + one.getValue()),
        verbose);
    return text.toString();
  }

  /** A tracefile. A line with several rules counts as often as the least reached of them. */
  public static String lcov(List<Coverage.Entry> entries) {
    var text = new StringBuilder();
    byFile(entries)
        .forEach(
            (file, own) -> {
              var lines = new TreeMap<Integer, Long>();
              for (Coverage.Entry entry : own) {
                Location place = entry.rule().location();
                if (place != null && place.line() > 0) {
                  lines.merge(place.line(), entry.hits(), Math::min);
                }
              }
              if (!lines.isEmpty()) {
                text.append("SF:").append(Palette.safe(file)).append('\n');
                lines.forEach(
                    (line, hits) ->
                        text.append("DA:").append(line).append(',').append(hits).append('\n'));
                text.append("LF:").append(lines.size()).append("\nLH:");
                text.append(lines.values().stream().filter(hits -> hits > 0).count())
                    .append("\nend_of_record\n");
              }
            });
    return text.toString();
  }

  /** Rounded down, so that 100% means all. */
  public static String percent(List<Coverage.Entry> entries) {
    return String.format(Locale.ROOT, "%.1f%%", Math.floor(10 * Coverage.percent(entries)) / 10);
  }

  static String totals(List<Coverage.Entry> entries) {
    return entries.stream().filter(entry -> entry.hits() > 0).count()
        + " of "
        + entries.size()
        + " rules and policies ("
        + percent(entries)
        + ")";
  }

  static Map<String, List<Coverage.Entry>> byFile(List<Coverage.Entry> entries) {
    var files = new LinkedHashMap<String, List<Coverage.Entry>>();
    for (Coverage.Entry entry : entries) {
      Location place = entry.rule().location();
      String file =
          place == null ? "rules with no known line" : Path.of(place.file()).normalize().toString();
      files.computeIfAbsent(file, _ -> new ArrayList<>()).add(entry);
    }
    return files;
  }

  private static String change(Mutant mutant) {
    return (mutant.kind() == Mutant.Kind.REMOVED ? "removing   " : "inverting  ")
        + (mutant.element() == null ? "" : "\"" + mutant.element() + "\" in ")
        + mutant.rule();
  }

  private static void list(StringBuilder text, String heading, Stream<String> items, boolean all) {
    List<String> lines = items.toList();
    int shown = all ? lines.size() : Math.min(lines.size(), MOST_LISTED);
    text.append(lines.isEmpty() ? "" : heading + "\n");
    lines
        .subList(0, shown)
        .forEach(line -> text.append("  ").append(Palette.safe(line)).append('\n'));
    if (shown < lines.size()) {
      text.append("  ... and ").append(lines.size() - shown).append(" more, which -v lists\n");
    }
  }
}
