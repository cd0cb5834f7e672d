package dev.sandwall.cli;

import dev.sandwall.ruby.Request;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Reads a script from the host. Nothing beside it goes into the jail. */
final class RubyScriptFile {
  private RubyScriptFile() {}

  /** Throws IllegalArgumentException, with the reason, if the file cannot be run. */
  static Request read(Path file) {
    try (var content = new FileInputStream(file.toFile())) {
      return named(read(content), file);
    } catch (IOException e) {
      throw new IllegalArgumentException("cannot read " + e.getMessage(), e);
    }
  }

  /** Backtraces show the path as it was typed, where the jail can hold it. */
  static Request named(Request script, Path file) {
    for (Path name : new Path[] {file.normalize(), file.getFileName()}) {
      if (Request.isValidName(String.valueOf(name))) {
        return script.withName(String.valueOf(name));
      }
    }
    return script;
  }

  static Request read(InputStream content) throws IOException {
    return Request.of(content.readNBytes(Request.MAX_SOURCE_BYTES + 1));
  }
}
