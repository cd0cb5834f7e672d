package dev.sandwall.cli;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands by name. Only the one that runs is loaded. */
final class Commands {
  /** Those that the help lists, in its order. */
  static final List<String> LISTED =
      List.of(
          "test",
          "explain",
          "map",
          "diff",
          "init",
          "shell",
          "nse-runner",
          "schema",
          "ruby",
          "serve",
          "doctor");

  private Commands() {}

  static @Nullable Object create(String name, Terminal terminal) {
    return switch (name) {
      case "test" -> new TestCommand(terminal);
      case "explain" -> new ExplainCommand(terminal);
      case "map" -> new MapCommand(terminal);
      case "diff" -> new DiffCommand(terminal);
      case "init" -> new InitCommand(terminal);
      case "shell" -> new ShellCommand(terminal);
      case "nse-runner" -> new NseRunnerCommand(terminal);
      case "schema" -> new SchemaCommand(terminal);
      case "ruby" -> new RubyCommand(terminal);
      case "serve" -> new ServeCommand(terminal);
      case "doctor" -> new DoctorCommand(terminal);
      case "warm-up" -> new WarmUpCommand();
      default -> null;
    };
  }
}
