package dev.sandwall.firewall.rules;

import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.rules.NftLexer.Kind;
import dev.sandwall.firewall.rules.NftLexer.Token;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.PatternSyntaxException;

/**
 * Puts included files in place of their include statements. nft itself would look for them in the
 * working directory, and would refuse one that was saved on Windows.
 */
final class NftIncludes {
  /** As in nft. */
  private static final int DEEPEST = 16;

  private static final int MOST_FILES = 10_000;

  private final Script script = new Script();
  private final Path rootDirectory;
  private int files;
  private long size;

  private NftIncludes(Rules root) {
    rootDirectory = root.origin().directory();
    size = root.text().length();
  }

  static Script expand(Rules rules) {
    var includes = new NftIncludes(rules);
    includes.append(rules, 0);
    return includes.script;
  }

  private void append(Rules rules, int depth) {
    String text = rules.text();
    int copied = 0;
    int line = 1;
    if (text.contains("include")) {
      var lexer = new NftLexer(text);
      Token previous = lexer.next();
      for (Token token = lexer.next(); token.kind() != Kind.END; token = lexer.next()) {
        if (previous.is("include") && token.kind() == Kind.STRING) {
          copy(rules, copied, previous.start(), line);
          include(token.value(), rules.origin(), rules.origin().line(previous.line() - 1), depth);
          copied = token.end();
          line = token.line();
        }
        previous = token;
      }
    }
    copy(rules, copied, text.length(), line);
  }

  private void copy(Rules rules, int from, int to, int firstLine) {
    String text = rules.text();
    // Spaces stand for what came earlier on the line, so that columns stay true.
    String padding = " ".repeat(from - (text.lastIndexOf('\n', from - 1) + 1));
    String[] lines = (padding + text.substring(from, to)).split("\n", -1);
    int count =
        lines.length > 1 && lines[lines.length - 1].isEmpty() ? lines.length - 1 : lines.length;
    for (int i = 0; i < count; i++) {
      script.add(lines[i], rules.origin().line(firstLine - 1 + i));
    }
  }

  private void include(String pattern, Rules.Origin from, Location place, int depth) {
    if (depth >= DEEPEST) {
      throw refuse(place, "includes nest deeper than " + DEEPEST, "does a file include itself?");
    }
    for (Path file : find(pattern, from.directory(), place)) {
      try {
        Rules included = Rules.file(file, Rules.Format.NFT);
        size += included.text().length();
        if (++files > MOST_FILES || size > InputFiles.LIMIT) {
          throw refuse(
              place,
              "the includes add up to more than %d files or %d MiB"
                  .formatted(MOST_FILES, InputFiles.LIMIT >> 20),
              "does a file include itself?");
        }
        append(included, depth + 1);
      } catch (SandwallException e) {
        throw new SandwallException(e.problem().orAt(place.withoutColumn()));
      }
    }
  }

  private List<Path> find(String pattern, Path directory, Location place) {
    try {
      for (Path start : List.of(directory, rootDirectory)) {
        List<Path> found = matches(start, Path.of(pattern));
        if (!found.isEmpty()) {
          return found;
        }
      }
    } catch (IOException | PatternSyntaxException | InvalidPathException e) {
      throw refuse(place, "cannot list \"" + pattern + "\": " + e.getMessage(), "check the path");
    }
    // As in nft, a wildcard may match nothing.
    if (isGlob(pattern)) {
      return List.of();
    }
    throw refuse(
        place,
        "the included file " + directory.resolve(pattern).normalize() + " does not exist",
        "put it there; a relative include starts beside the file that includes it");
  }

  private static List<Path> matches(Path start, Path pattern) throws IOException {
    List<Path> found = List.of(pattern.isAbsolute() ? pattern.getRoot() : start);
    for (Path part : pattern) {
      var deeper = new ArrayList<Path>();
      for (Path parent : found) {
        deeper.addAll(children(parent, part.toString()));
      }
      found = deeper;
    }
    boolean glob = isGlob(pattern.toString());
    return found.stream()
        .filter(file -> glob ? Files.isRegularFile(file) : Files.exists(file))
        .sorted()
        .toList();
  }

  private static List<Path> children(Path parent, String name) throws IOException {
    if (!isGlob(name)) {
      return List.of(name.equals(".") ? parent : parent.resolve(name));
    }
    var children = new ArrayList<Path>();
    if (Files.isDirectory(parent)) {
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(parent, name)) {
        for (Path entry : entries) {
          if (name.startsWith(".") || !String.valueOf(entry.getFileName()).startsWith(".")) {
            children.add(entry);
          }
        }
      }
    }
    return children;
  }

  private static boolean isGlob(String text) {
    return text.contains("*") || text.contains("?") || text.contains("[");
  }

  private static SandwallException refuse(Location place, String message, String hint) {
    return new SandwallException(
        new Problem(Problem.Kind.RULES, place.withoutColumn(), message, hint));
  }
}
