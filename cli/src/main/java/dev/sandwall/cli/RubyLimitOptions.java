package dev.sandwall.cli;

import dev.sandwall.ruby.Limits;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags for a script's limits, as a picocli mixin. */
final class RubyLimitOptions {
  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init")
  private CommandSpec command;

  private Limits limits = Limits.DEFAULT;

  Limits limits() {
    return limits;
  }

  @Option(names = "--time", paramLabel = "TIME", description = "Wall time: 500ms, 5s (default).")
  void time(String text) {
    set("time", text);
  }

  @Option(names = "--memory", paramLabel = "SIZE", description = "Memory (512M).")
  void memory(String text) {
    set("memory", text);
  }

  @Option(names = "--objects", paramLabel = "N", description = "New live objects (2000000).")
  void objects(String text) {
    set("objects", text);
  }

  @Option(names = "--threads", paramLabel = "N", description = "Threads, the main one too (16).")
  void threads(String text) {
    set("threads", text);
  }

  @Option(names = "--output", paramLabel = "SIZE", description = "stdout plus stderr (1M).")
  void output(String text) {
    set("output", text);
  }

  @Option(names = "--disk", paramLabel = "SIZE", description = "Scratch files (16M).")
  void disk(String text) {
    set("disk", text);
  }

  @Option(
      names = "--level",
      paramLabel = "LEVEL",
      description = "standard (default), or strict, which has no writable file system.")
  void level(String text) {
    set("level", text);
  }

  private void set(String name, String text) {
    try {
      limits = limits.with(name, text);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(command.commandLine(), "--" + name + ": " + e.getMessage());
    }
  }
}
