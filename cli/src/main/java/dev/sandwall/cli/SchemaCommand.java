package dev.sandwall.cli;

import dev.sandwall.firewall.suite.SuiteReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "schema", description = "Print the JSON Schema of suites, for editors.")
final class SchemaCommand implements Runnable {
  private final Terminal terminal;

  @Mixin HelpOption help = new HelpOption();

  SchemaCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void run() {
    terminal.out().print(SuiteReader.schema());
  }
}
