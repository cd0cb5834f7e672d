package dev.sandwall.cli;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.lab.LabSettings;
import dev.sandwall.firewall.run.FirewallTest;
import dev.sandwall.firewall.run.Selection;
import dev.sandwall.firewall.run.TestCase;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Program;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "shell",
    description = "Open a shell inside a test's network, with its rules loaded.",
    customSynopsis = "sandwall shell [OPTION...] SUITE [-- COMMAND...]",
    sortOptions = false,
    footer = {
      "",
      "The test's steps do not run. The lab ends with the shell, whose exit code is kept."
    })
final class ShellCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Parameters(index = "0", paramLabel = "SUITE", description = "The suite.")
  private Path suite = Path.of("");

  @Parameters(index = "1..*", paramLabel = "COMMAND", description = "Run this instead of $SHELL.")
  private List<String> command = List.of();

  @Option(
      names = "--run",
      paramLabel = "REGEX",
      description = "The first test whose name matches. Default: the first.")
  private @Nullable Pattern name;

  @Option(
      names = {"--from", "--host"},
      paramLabel = "HOST",
      description = "The host to be on. Default: firewall.")
  private String host = Topology.FIREWALL;

  @Mixin HelpOption help = new HelpOption();

  ShellCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    FirewallTest test = chooseTest();
    test.topology().hostNamed(host);
    List<String> arguments =
        command.isEmpty() ? List.of(System.getenv().getOrDefault("SHELL", "/bin/sh")) : command;
    try (Lab lab = test.startLab(LabSettings.DEFAULT)) {
      if (command.isEmpty() || terminal.interactive()) {
        terminal.err().println("On " + host + " in \"" + test.name() + "\", until it exits.");
        for (Host other : test.topology().hosts()) {
          terminal
              .err()
              .println(
                  "  " + other.name() + " on " + other.interfaceName() + ": " + other.addresses());
        }
      }
      return lab.interact(Program.of(arguments.toArray(String[]::new)).from(host));
    }
  }

  private FirewallTest chooseTest() {
    List<TestCase> tests = new Selection(name, 1, 1).of(Suites.reader(false).read(suite));
    TestCase chosen =
        tests.stream()
            .filter(test -> name == null || name.matcher(test.name()).find())
            .findFirst()
            .orElse(tests.getFirst());
    return switch (chosen) {
      case FirewallTest test -> test;
      case TestCase.Invalid invalid -> throw new SandwallException(invalid.problem());
    };
  }
}
