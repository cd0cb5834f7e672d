package dev.sandwall.firewall.run;

import static dev.sandwall.firewall.Fixtures.SUITES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.sandwall.firewall.Fixtures;
import dev.sandwall.firewall.report.Explanation;
import dev.sandwall.firewall.step.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Suites whose every expectation is what the kernel does. */
class KernelSuitesTest {
  @TempDir Path folder;

  @TestFactory
  Stream<DynamicTest> everySuitePasses() {
    List<TestResult> results = Fixtures.run(SUITES);
    assertThat(results).hasSizeGreaterThan(70);
    return results.stream()
        .map(
            result ->
                dynamicTest(
                    result.name(),
                    () ->
                        assertThat(result.status())
                            .as(Explanation.of(result))
                            .isEqualTo(Status.PASSED)));
  }

  @Test
  void anyOneExpectationTurnedRoundFailsItsTestAlone() throws IOException {
    String suite = Files.readString(SUITES.resolve("verdicts.yaml"));
    List<MatchResult> expectations =
        Pattern.compile("(?<=expected_verdict: )(ACCEPT|DROP)").matcher(suite).results().toList();
    assertThat(expectations).hasSizeGreaterThan(20);
    for (MatchResult found : expectations) {
      String opposite = found.group().equals("ACCEPT") ? "DROP" : "ACCEPT";
      String changed = suite.substring(0, found.start()) + opposite + suite.substring(found.end());
      assertThat(Fixtures.run(folder, changed))
          .extracting(TestResult::status)
          .containsOnly(Status.PASSED, Status.FAILED)
          .containsOnlyOnce(Status.FAILED);
    }
  }
}
