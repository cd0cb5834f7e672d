package dev.sandwall.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(name = "ruby")
final class RubyCommand implements Callable<Integer> {
  private final Terminal terminal;

  RubyCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    terminal.err().println("sandwall ruby is not built yet");
    return 2;
  }
}
