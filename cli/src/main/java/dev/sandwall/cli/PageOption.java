package dev.sandwall.cli;

import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The page that test, map and diff can write beside their answer. */
final class PageOption {
  @Option(names = "--html", paramLabel = "FILE", description = "Also write a page.")
  private @Nullable Path file;

  boolean isGiven() {
    return file != null;
  }

  /** Called before the work, so that a wrong path costs no run. */
  void check() {
    OutputFiles.check("--html", file);
  }

  void write(Supplier<String> page) {
    if (file != null) {
      OutputFiles.write(file, page.get());
    }
  }
}
