package dev.sandwall.firewall;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads the files that users name. */
public final class InputFiles {
  /** The most bytes of a suite, or of a rules file with all that it includes. */
  public static final int LIMIT = 32 << 20;

  private InputFiles() {}

  public static byte[] read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(LIMIT + 1);
      if (bytes.length > LIMIT) {
        throw SandwallException.badInput(
            file + " is larger than the limit of " + (LIMIT >> 20) + " MiB", "split it");
      }
      return bytes;
    } catch (IOException e) {
      throw SandwallException.badInput("cannot read " + file + ": " + reason(e));
    }
  }

  /** The cause of a failed file operation, in words. */
  public static String reason(IOException e) {
    return switch (e) {
      case NoSuchFileException _ -> "no such file or directory";
      case AccessDeniedException _ -> "permission denied";
      case FileAlreadyExistsException _ -> "a file of that name is in the way";
      case FileSystemException refusal when refusal.getReason() != null -> refusal.getReason();
      default -> String.valueOf(e.getMessage());
    };
  }

  /** The file that a user's name means, seen from a directory. */
  public static Path resolve(Path directory, String name) {
    try {
      return directory.resolve(name.startsWith("./") ? name.substring(2) : name);
    } catch (InvalidPathException e) {
      throw SandwallException.badInput("this cannot name a file: " + e.getReason());
    }
  }

  /** The directory in which the file's relative paths start. */
  public static Path directoryOf(Path file) {
    return file.resolveSibling("");
  }
}
