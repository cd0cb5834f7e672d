package dev.sandwall.cli;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.report.JUnitXmlReporter;
import dev.sandwall.firewall.report.JsonReporter;
import dev.sandwall.firewall.report.Reporter;
import dev.sandwall.firewall.report.TapReporter;
import dev.sandwall.firewall.report.TextReporter;
import dev.sandwall.firewall.run.RunOptions;
import dev.sandwall.firewall.run.Selection;
import dev.sandwall.firewall.run.TestCase;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "test",
    description = "Run firewall suites against the real kernel.",
    sortOptions = false,
    footer = {
      "",
      "Exit: 0 all held, 1 an expectation failed or coverage is too low, 2 bad input, 3 could not measure."
    })
final class TestCommand implements Callable<Integer> {
  enum Format {
    TEXT,
    JSON,
    TAP
  }

  private final Terminal terminal;

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE_OR_DIR",
      description = "Suites, or directories of them.")
  private List<Path> paths = List.of();

  @Option(names = "--run", paramLabel = "REGEX", description = "Only tests whose names match.")
  private @Nullable Pattern name;

  @Option(
      names = "--jobs",
      paramLabel = "N",
      description = "Tests at once. Default: one for each processor.")
  private int jobs = RunOptions.DEFAULT.jobs();

  @Option(names = "--shard", paramLabel = "I/N", description = "Only the I-th of N shares.")
  private String shard = "1/1";

  @Mixin private LabOptions lab = new LabOptions();

  @Option(names = "--format", paramLabel = "FORMAT", description = "text, json or tap.")
  private Format format = Format.TEXT;

  @Option(names = "--junit", paramLabel = "FILE", description = "Also write JUnit XML.")
  private @Nullable Path junit;

  @Option(names = "--pcap", paramLabel = "DIR", description = "Write each test's traffic there.")
  private @Nullable Path pcap;

  @Mixin private CoverageOptions extras = new CoverageOptions();

  @Option(
      names = {"-v", "--verbose"},
      description = "Also show what passed, and conntrack.")
  private boolean verbose;

  @Mixin HelpOption help = new HelpOption();

  TestCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    return extras.watch ? Watching.run(terminal, paths, this::runOnce) : runOnce(null);
  }

  /** A watcher is told which files the run read. */
  private int runOnce(@Nullable Consumer<Set<Path>> watcher) throws IOException {
    var options = new RunOptions(jobs, lab.settings(), pcap, verbose || format == Format.JSON);
    List<TestCase> tests = selection().of(Suites.reader(false).readAll(paths));
    CoveredRun covered = extras.any() ? new CoveredRun(terminal, extras, tests) : null;
    var suites = new Suites(terminal);
    var reporters = new ArrayList<>(List.of(reporter(suites.output())));
    if (pcap != null) {
      OutputFiles.makeDirectory(pcap);
    }
    Path xml = junit;
    if (xml != null) {
      OutputFiles.check("--junit", xml);
      OutputFiles.clear(xml);
      reporters.add(new JUnitXmlReporter(text -> OutputFiles.write(xml, text)));
    }
    if (covered == null) {
      return ExitCode.of(suites.run(tests, options, reporters, format == Format.TEXT));
    }
    reporters.add(covered);
    int exit = ExitCode.of(suites.run(covered.tests(), options, reporters, format == Format.TEXT));
    if (watcher != null) {
      watcher.accept(covered.files());
    }
    // Standard output holds nothing but the JSON or TAP.
    return covered.report(
        exit, options, format == Format.TEXT ? terminal.out() : terminal.err(), verbose);
  }

  private Reporter reporter(Writer out) throws IOException {
    return switch (format) {
      case TEXT -> new TextReporter(out, Progress.palette(terminal), verbose);
      case JSON -> new JsonReporter(out);
      case TAP -> new TapReporter(out);
    };
  }

  private Selection selection() {
    Matcher share = Pattern.compile("(\\d{1,9})/(\\d{1,9})").matcher(shard);
    if (!share.matches()) {
      throw SandwallException.badInput("--shard takes I/N, such as 2/4, not \"" + shard + "\"");
    }
    return new Selection(name, Integer.parseInt(share.group(1)), Integer.parseInt(share.group(2)));
  }
}
