package dev.sandwall.cli;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.analysis.coverage.Coverage;
import dev.sandwall.firewall.analysis.coverage.Mutation;
import dev.sandwall.firewall.analysis.report.AnalysisHtml;
import dev.sandwall.firewall.analysis.report.CoverageText;
import dev.sandwall.firewall.report.Reporter;
import dev.sandwall.firewall.run.FirewallTest;
import dev.sandwall.firewall.run.RunOptions;
import dev.sandwall.firewall.run.Summary;
import dev.sandwall.firewall.run.TestCase;
import dev.sandwall.firewall.run.TestResult;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A run of tests whose rule matches are counted, and all that is made of the counts. */
final class CoveredRun implements Reporter {
  private final Terminal terminal;
  private final CoverageOptions options;
  private final List<TestCase> tests;
  private final double minimum;
  private final Coverage coverage = new Coverage();
  private final List<TestResult> results = new ArrayList<>();

  CoveredRun(Terminal terminal, CoverageOptions options, List<TestCase> tests) {
    this.terminal = terminal;
    this.options = options;
    this.tests = tests;
    minimum = options.minimum == null ? 0 : percent(options.minimum);
    options.page.check();
    OutputFiles.check("--lcov", options.lcov);
  }

  /** The tests to run in place of the given ones. */
  List<TestCase> tests() {
    return tests.stream().map(coverage::watch).toList();
  }

  @Override
  public void add(TestResult result) {
    results.add(result);
  }

  @Override
  public void finish(Summary summary, Duration elapsed) {
    options.page.write(() -> AnalysisHtml.of(tests, results, coverage.entries()));
    if (options.lcov != null) {
      OutputFiles.write(options.lcov, CoverageText.lcov(coverage.entries()));
    }
  }

  /** Prints what was asked for, and returns the exit code, given that of the tests. */
  int report(int testsExit, RunOptions runOptions, PrintStream out, boolean verbose) {
    List<Coverage.Entry> entries = coverage.entries();
    int exit = testsExit;
    if (options.coverage || options.minimum != null) {
      out.print(CoverageText.of(entries, verbose));
    }
    if (Coverage.percent(entries) < minimum) {
      out.println(
          "Coverage of "
              + CoverageText.percent(entries)
              + " is under the minimum of "
              + options.minimum);
      exit = Math.max(exit, ExitCode.FAILED);
    }
    if (options.mutate && testsExit != ExitCode.OK) {
      out.println("No rule was mutated, because the tests must pass first.");
    } else if (options.mutate) {
      Mutation mutation;
      try (var progress = new Progress(terminal)) {
        mutation = Mutation.of(entries, runOptions, progress::show);
      }
      out.print(CoverageText.of(mutation, verbose));
    }
    return exit;
  }

  /** The suites, the rules, and the files that those include or complain of. */
  Set<Path> files() {
    var places = new ArrayList<@Nullable Location>();
    for (TestCase entry : tests) {
      places.add(entry.location());
      if (entry instanceof FirewallTest test) {
        test.rules().forEach(rules -> places.add(rules.origin().start()));
      }
    }
    coverage.entries().forEach(entry -> places.add(entry.rule().location()));
    results.forEach(
        result -> places.add(result.problem() == null ? null : result.problem().location()));
    var files = new HashSet<Path>();
    for (Location place : places) {
      if (place != null) {
        files.add(Path.of(place.file()));
      }
    }
    return files;
  }

  private static double percent(String text) {
    double value =
        text.matches("\\d+(\\.\\d+)?%?") ? Double.parseDouble(text.replace("%", "")) : -1;
    if (value < 0 || value > 100) {
      throw SandwallException.badInput(
          "--min-coverage takes a percentage from 0 to 100, not \"" + text + "\"");
    }
    return value;
  }
}
