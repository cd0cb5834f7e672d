package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.List;
import picocli.CommandLine;

/** The entry point. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    var terminal =
        new Terminal(
            System.in,
            new PrintStream(new FileOutputStream(FileDescriptor.out), false, UTF_8),
            new PrintStream(new FileOutputStream(FileDescriptor.err), false, UTF_8),
            false);
    System.exit(run(terminal, arguments));
  }

  static int run(Terminal terminal, String... arguments) {
    Object command =
        arguments[0].equals("ruby") ? new RubyCommand(terminal) : new ServeCommand(terminal);
    return new CommandLine(command)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOut(new PrintWriter(terminal.out(), true, UTF_8))
        .setErr(new PrintWriter(terminal.err(), true, UTF_8))
        .execute(List.of(arguments).subList(1, arguments.length).toArray(String[]::new));
  }
}
