package dev.sandwall.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of "test" that need to know which rules its packets matched. */
final class CoverageOptions {
  @Mixin PageOption page = new PageOption();

  @Option(names = "--coverage", description = "List the rules and policies that no test reached.")
  boolean coverage;

  @Option(
      names = "--min-coverage",
      paramLabel = "PERCENT",
      description = "As --coverage, and fail below this share.")
  @Nullable String minimum;

  @Option(names = "--lcov", paramLabel = "FILE", description = "Also write coverage as LCOV.")
  @Nullable Path lcov;

  @Option(
      names = "--mutate",
      description =
          "Remove or invert each rule in turn, and list the changes that no test noticed.")
  boolean mutate;

  @Option(names = "--watch", description = "Run again whenever a suite or its rules are saved.")
  boolean watch;

  boolean any() {
    return page.isGiven() || coverage || minimum != null || lcov != null || mutate || watch;
  }
}
