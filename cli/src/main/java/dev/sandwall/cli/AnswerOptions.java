package dev.sandwall.cli;

import dev.sandwall.firewall.analysis.report.AnalysisJson;
import java.io.IOException;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** How explain, map and diff print. */
final class AnswerOptions {
  enum Format {
    TEXT,
    JSON
  }

  interface JsonAnswer {
    void writeTo(AnalysisJson json) throws IOException;
  }

  @Option(names = "--format", paramLabel = "FORMAT", description = "text or json.")
  private Format format = Format.TEXT;

  void print(Terminal terminal, Supplier<String> text, JsonAnswer json) throws IOException {
    if (format == Format.JSON) {
      json.writeTo(new AnalysisJson(new Suites(terminal).output()));
    } else {
      terminal.out().print(text.get());
    }
  }
}
