package dev.sandwall.firewall.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The text of a ruleset, as its own tool would load it, and where the user wrote it. */
public record Rules(String text, Format format, Origin origin) {

  /** The syntax of a ruleset. All but nft's are those of the tool's "save" command. */
  public enum Format {
    NFT,
    IPTABLES,
    IP6TABLES,
    IPSET
  }

  /**
   * Where a text stands.
   *
   * @param start the place of its first character
   * @param lineForLine false where escapes or folding made its lines differ from the file's
   * @param directory where its relative includes start
   */
  public record Origin(Location start, boolean lineForLine, Path directory) {
    /** A text that stands in no file. */
    public static final Origin INLINE =
        new Origin(new Location("<rules>", 1, 1), true, Path.of(""));

    static Origin of(Path file) {
      return new Origin(new Location(file.toString(), 1, 1), true, InputFiles.directoryOf(file));
    }

    /** The place of the first character of a line, counted from 0. */
    Location line(int index) {
      return lineForLine
          ? new Location(start.file(), start.line() + index, start.column())
          : start.withoutColumn();
    }
  }

  public Rules {
    text = clean(text, origin);
  }

  /** Rules in the format that their text shows. */
  public static Rules of(String text) {
    return of(text, null, Origin.INLINE);
  }

  public static Rules of(String text, Format format) {
    return of(text, format, Origin.INLINE);
  }

  public static Rules of(String text, @Nullable Format format, Origin origin) {
    return detecting(text, format, origin, "");
  }

  /** Reads a file, in the format that its text or its name shows. */
  public static Rules file(Path file) {
    return file(file, null);
  }

  public static Rules file(Path file, @Nullable Format format) {
    String text = new String(InputFiles.read(file), UTF_8);
    return detecting(text, format, Origin.of(file), String.valueOf(file.getFileName()));
  }

  private static Rules detecting(String text, @Nullable Format format, Origin origin, String name) {
    String clean = clean(text, origin);
    return new Rules(clean, format != null ? format : Formats.detect(clean, name, origin), origin);
  }

  // The tools refuse a byte order mark and carriage returns, which editors add unseen.
  private static String clean(String text, Origin origin) {
    if (text.indexOf('\0') >= 0) {
      throw new SandwallException(
          new Problem(
              Problem.Kind.RULES,
              Location.of(origin.start().file()),
              "the rules hold NUL bytes, as UTF-16 and binary files do",
              "save them as UTF-8"));
    }
    String unmarked = text.startsWith("\ufeff") ? text.substring(1) : text;
    return unmarked.replace("\r\n", "\n").replace('\r', '\n');
  }
}
