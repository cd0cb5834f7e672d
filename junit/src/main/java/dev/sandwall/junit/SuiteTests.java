package dev.sandwall.junit;

import static dev.sandwall.junit.SandwallAssertions.assertThat;

import dev.sandwall.firewall.run.RunOptions;
import dev.sandwall.firewall.run.Runner;
import dev.sandwall.firewall.run.TestCase;
import dev.sandwall.firewall.suite.SuiteReader;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Suites as JUnit tests: return them from a TestFactory method. */
public final class SuiteTests {
  private SuiteTests() {}

  /** The tests of a suite file, or of every suite below a directory. */
  public static Stream<DynamicTest> of(Path fileOrDirectory) {
    return of(SuiteReader.DEFAULT.readAll(List.of(fileOrDirectory)), RunOptions.DEFAULT);
  }

  /** Each runs when JUnit executes it. One that could not be read ends in an error. */
  public static Stream<DynamicTest> of(List<? extends TestCase> tests, RunOptions options) {
    var runner = new Runner(options);
    return tests.stream()
        .map(
            test ->
                DynamicTest.dynamicTest(
                    test.name().isBlank() ? test.location().toString() : test.name(),
                    () -> assertThat(runner.run(List.of(test)).getFirst()).passed()));
  }
}
