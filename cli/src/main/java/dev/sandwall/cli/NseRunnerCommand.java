package dev.sandwall.cli;

import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.report.NseReportFiles;
import dev.sandwall.firewall.report.NseReporter;
import dev.sandwall.firewall.report.Palette;
import dev.sandwall.firewall.report.Reporter;
import dev.sandwall.firewall.report.TextReporter;
import dev.sandwall.firewall.run.RunOptions;
import dev.sandwall.firewall.run.TestCase;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "nse-runner",
    description = "Run a suite with NetworkSandboxEngine's flags, output and exit codes.",
    sortOptions = false,
    footer = {"", "Exit: 0 every case passed, 1 any other result, 2 bad usage."})
final class NseRunnerCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Option(names = "--file", required = true, paramLabel = "PATH", description = "The suite.")
  private Path file = Path.of("");

  @Option(
      names = "--report-dir",
      paramLabel = "DIR",
      description = "Write report.json and manifest.json there.")
  private @Nullable Path reportDirectory;

  @Mixin private LabOptions lab = new LabOptions();

  @Option(
      names = {"-v", "--verbose"},
      description = "Also write each packet's path to standard error.")
  private boolean verbose;

  @Mixin HelpOption help = new HelpOption();

  NseRunnerCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    terminal.out().println("[NSE] Loading test suite from: " + file);
    if (reportDirectory == null) {
      return run(null);
    }
    try {
      int code = runInto(new NseReportFiles(reportDirectory, file));
      terminal.out().println("[NSE] Report written to " + reportDirectory);
      return code;
    } catch (IOException e) {
      terminal
          .err()
          .println("Error writing the report to " + reportDirectory + ": " + InputFiles.reason(e));
      return ExitCode.FAILED;
    }
  }

  /** A run that is interrupted still reports the cases that it finished. */
  private int runInto(NseReportFiles report) throws IOException {
    Runnable save =
        () -> {
          try {
            report.save();
          } catch (IOException e) {
            terminal.err().println("Error writing the report: " + InputFiles.reason(e));
          }
        };
    var onInterrupt = new Thread(save);
    Runtime.getRuntime().addShutdownHook(onInterrupt);
    try {
      return run(report);
    } finally {
      try {
        Runtime.getRuntime().removeShutdownHook(onInterrupt);
      } catch (IllegalStateException alreadyExiting) {
        // The hook is running.
      }
    }
  }

  private int run(@Nullable NseReportFiles report) throws IOException {
    List<TestCase> tests;
    try {
      tests = Suites.reader(true).read(file);
    } catch (SandwallException e) {
      terminal.err().println("Error reading test suite file: " + e.problem());
      if (report != null) {
        report.unreadable(e.problem());
      }
      return ExitCode.FAILED;
    }
    var suites = new Suites(terminal);
    var reporters = new ArrayList<Reporter>(List.of(new NseReporter(suites.output())));
    if (verbose) {
      reporters.add(
          new TextReporter(
              new OutputStreamWriter(terminal.err(), StandardCharsets.UTF_8), Palette.PLAIN, true));
    }
    if (report != null) {
      reporters.add(report.reporterOf(tests));
    }
    var options = new RunOptions(RunOptions.DEFAULT.jobs(), lab.settings(), null, verbose);
    return NseReporter.exitCode(suites.run(tests, options, reporters, false));
  }
}
