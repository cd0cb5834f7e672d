package dev.sandwall.cli;

import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.SandwallException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Writes the files that options name. */
final class OutputFiles {
  private OutputFiles() {}

  /** Called before the work, so that a wrong path costs no run. It makes the file's directory. */
  static void check(String option, @Nullable Path file) {
    if (file == null) {
      return;
    }
    // "--junit *.yaml" would otherwise destroy the first suite.
    if (file.toString()
        .toLowerCase(Locale.ROOT)
        .matches(".*\\.(ya?ml|json|nft|conf|rules|v[46]|ip6?tables|ipset)")) {
      throw SandwallException.badInput(
          option + " would overwrite " + file, "name a file that is no suite or ruleset");
    }
    makeDirectory(InputFiles.directoryOf(file.toAbsolutePath()));
  }

  static void makeDirectory(Path directory) {
    try {
      Files.createDirectories(directory);
    } catch (IOException e) {
      throw cannotWrite(directory, e);
    }
  }

  /** So that a run which is killed leaves no earlier success standing. A pipe is left unopened. */
  static void clear(Path file) {
    if (!Files.exists(file) || Files.isRegularFile(file) || Files.isDirectory(file)) {
      write(file, "");
    }
  }

  static void write(Path file, String text) {
    try {
      Files.writeString(file, text);
    } catch (IOException e) {
      throw cannotWrite(file, e);
    }
  }

  private static SandwallException cannotWrite(Path file, IOException e) {
    return SandwallException.badInput("cannot write " + file + ": " + InputFiles.reason(e));
  }
}
