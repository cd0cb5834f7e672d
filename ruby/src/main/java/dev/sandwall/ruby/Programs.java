package dev.sandwall.ruby;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Finds the programs that the sandbox is made of. */
final class Programs {
  private Programs() {}

  /**
   * Looks on PATH, leaving out relative entries: the working folder may hold a stranger's files.
   */
  static Path find(String name, String packageName) {
    String folders = Objects.requireNonNullElse(System.getenv("PATH"), "") + ":/usr/bin:/bin";
    for (String folder : folders.split(":", -1)) {
      Path candidate = Path.of(folder, name);
      if (candidate.isAbsolute() && isProgram(candidate)) {
        return candidate;
      }
    }
    throw new SandboxException(name + " is not on PATH", "install the package " + packageName);
  }

  static boolean isProgram(Path file) {
    return Files.isRegularFile(file) && Files.isExecutable(file);
  }
}
