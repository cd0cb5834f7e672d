package dev.sandwall.firewall.suite;

import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.run.TestCase;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Reads suite files into tests.
 *
 * @param nse whether to be as lenient as NSE: a top-level key may hold an anchor, and rules may
 *     name interfaces that the default topology lacks
 * @param extraKinds further kinds of step, by their keys
 */
public record SuiteReader(boolean nse, Map<String, StepKind> extraKinds) {
  public static final SuiteReader DEFAULT = new SuiteReader(false, Map.of());

  public SuiteReader {
    extraKinds = Map.copyOf(extraKinds);
  }

  /** The JSON Schema of a suite, for editors. */
  public static String schema() {
    try (InputStream in = SuiteReader.class.getResourceAsStream("suite.schema.json")) {
      return new String(Objects.requireNonNull(in).readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * The tests of one file. One that cannot be read is a {@link TestCase.Invalid} among the others.
   *
   * @throws SandwallException if the file as a whole cannot be read
   */
  public List<TestCase> read(Path file) {
    return new SuiteFile(this, Documents.read(file), InputFiles.directoryOf(file)).tests();
  }

  /** The tests of files, and of all suites below directories. What is unreadable is invalid. */
  public List<TestCase> readAll(List<Path> paths) {
    var tests = new ArrayList<TestCase>();
    for (Path path : paths) {
      try {
        tests.addAll(Files.isDirectory(path) ? readAll(suitesBelow(path)) : read(path));
      } catch (SandwallException e) {
        tests.add(new TestCase.Invalid(path.toString(), Location.of(path.toString()), e.problem()));
      }
    }
    return tests;
  }

  private static List<Path> suitesBelow(Path directory) {
    // The trailing dot makes a link to a directory count as the directory.
    try (Stream<Path> files = Files.walk(directory.resolve("."))) {
      List<Path> suites =
          files
              .map(file -> directory.resolve(".").relativize(file))
              .filter(SuiteReader::isSuiteName)
              .map(directory::resolve)
              .filter(file -> !Files.isDirectory(file))
              .sorted()
              .toList();
      if (suites.isEmpty()) {
        throw SandwallException.badInput(directory + " holds no .yaml, .yml or .json file");
      }
      return suites;
    } catch (IOException | UncheckedIOException e) {
      IOException cause =
          e instanceof UncheckedIOException below
              ? Objects.requireNonNull(below.getCause())
              : (IOException) e;
      Object where =
          cause instanceof FileSystemException refusal
              ? Path.of(refusal.getFile()).normalize()
              : directory;
      throw SandwallException.badInput("cannot list " + where + ": " + InputFiles.reason(cause));
    }
  }

  private static boolean isSuiteName(Path relative) {
    String name = relative.toString().toLowerCase(Locale.ROOT);
    boolean hidden = name.startsWith(".") || name.contains("/.");
    return !hidden && name.matches("(?s).*\\.(ya?ml|json)") && !name.endsWith(".schema.json");
  }
}
