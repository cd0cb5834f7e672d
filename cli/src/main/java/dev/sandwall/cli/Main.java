package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.Spelling;
import dev.sandwall.firewall.report.Explanation;
import dev.sandwall.firewall.report.Palette;
import dev.sandwall.linux.NativeLibrary;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    NativeLibrary.linkAhead();
    var terminal =
        new Terminal(
            System.in,
            new PrintStream(new FileOutputStream(FileDescriptor.out), false, UTF_8),
            new PrintStream(new FileOutputStream(FileDescriptor.err), false, UTF_8),
            Boolean.getBoolean("sandwall.terminal"));
    // The launcher asks for an offset, by which it tells a result from the JVM's own failure.
    System.exit(run(terminal, arguments) + Integer.getInteger("sandwall.exitOffset", 0));
  }

  static int run(Terminal terminal, String... arguments) {
    try {
      return execute(terminal, arguments);
    } catch (VirtualMachineError e) {
      return failure(e, terminal);
    }
  }

  private static int execute(Terminal terminal, String... arguments) {
    Object command = arguments.length == 0 ? null : Commands.create(arguments[0], terminal);
    if (command == null && arguments.length > 0 && !arguments[0].matches("help|-.*")) {
      terminal
          .err()
          .println(
              "sandwall: unknown command \""
                  + arguments[0]
                  + "\"; "
                  + Spelling.suggest(arguments[0], Commands.LISTED));
      return ExitCode.BAD_INPUT;
    }
    CommandLine line = command == null ? overview(terminal) : new CommandLine(command);
    if (command != null) {
      line.setCommandName("sandwall " + arguments[0])
          .setAbbreviatedOptionsAllowed(command instanceof NseRunnerCommand);
    }
    return line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOut(new PrintWriter(terminal.out(), true, UTF_8))
        .setErr(new PrintWriter(terminal.err(), true, UTF_8))
        .setParameterExceptionHandler((e, _) -> badUsage(e))
        .setExecutionExceptionHandler((e, _, _) -> failure(e, terminal))
        .execute(Arrays.copyOfRange(arguments, command == null ? 0 : 1, arguments.length));
  }

  /** Every command, for the help and the version. */
  private static CommandLine overview(Terminal terminal) {
    CommandSpec spec =
        CommandSpec.create()
            .name("sandwall")
            .version("sandwall " + Main.class.getPackage().getImplementationVersion())
            .mixinStandardHelpOptions(true);
    spec.usageMessage().description("Try dangerous things on Linux without risking the machine.");
    var line = new CommandLine(spec);
    for (String name : Commands.LISTED) {
      line.addSubcommand(name, Objects.requireNonNull(Commands.create(name, terminal)));
    }
    return line.addSubcommand(new CommandLine.HelpCommand());
  }

  private static int badUsage(ParameterException e) {
    CommandLine line = e.getCommandLine();
    PrintWriter err = line.getErr();
    err.println("sandwall: " + e.getMessage());
    if (!line.getSubcommands().isEmpty()) {
      line.usage(err);
    } else if (!UnmatchedArgumentException.printSuggestions(e, err)) {
      err.println("See \"" + line.getCommandSpec().qualifiedName() + " --help\".");
    }
    return ExitCode.BAD_INPUT;
  }

  private static int failure(Throwable e, Terminal terminal) {
    if (e instanceof IOException) {
      terminal.err().println("sandwall: " + e.getMessage());
      return ExitCode.NOT_MEASURED;
    }
    Problem problem = e instanceof SandwallException known ? known.problem() : Problem.crash(e);
    terminal.err().print("sandwall: " + new Explanation(Palette.PLAIN, false).problem(problem, 0));
    return ExitCode.of(problem);
  }
}
