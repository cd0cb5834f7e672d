package dev.sandwall.cli;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.report.NseReporter;
import dev.sandwall.firewall.report.Palette;
import dev.sandwall.firewall.report.Reporter;
import dev.sandwall.firewall.report.TextReporter;
import dev.sandwall.firewall.run.RunOptions;
import dev.sandwall.firewall.run.Summary;
import dev.sandwall.firewall.run.TestCase;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "nse-runner",
    description = "Run a suite with NetworkSandboxEngine's flags, output and exit codes.",
    sortOptions = false)
final class NseRunnerCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Option(names = "--file", required = true, paramLabel = "PATH", description = "The suite.")
  private Path file = Path.of("");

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
    List<TestCase> tests;
    try {
      tests = Suites.reader(true).read(file);
    } catch (SandwallException e) {
      terminal.err().println("Error reading test suite file: " + e.problem());
      return ExitCode.FAILED;
    }
    var suites = new Suites(terminal);
    var reporters = new ArrayList<Reporter>(List.of(new NseReporter(suites.output())));
    if (verbose) {
      reporters.add(
          new TextReporter(
              new OutputStreamWriter(terminal.err(), StandardCharsets.UTF_8), Palette.PLAIN, true));
    }
    var options = new RunOptions(RunOptions.DEFAULT.jobs(), lab.settings(), null);
    Summary summary = suites.run(tests, options, reporters, false);
    return summary.passed() == summary.total() ? ExitCode.OK : ExitCode.FAILED;
  }
}
