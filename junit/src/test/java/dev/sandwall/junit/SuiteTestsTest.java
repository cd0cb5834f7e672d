package dev.sandwall.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandwall.firewall.SandwallException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SuiteTestsTest {
  @TempDir Path folder;

  @Test
  void eachTestPassesFailsOrErrsAlone() throws IOException {
    Files.writeString(
        folder.resolve("suite.yaml"),
        """
        rules: |
          table ip f { chain input { type filter hook input priority 0; policy drop; }; }
        tests:
          - {name: holds, packets: [{expected_verdict: DROP}]}
          - {name: fails, packets: [{expected_verdict: ACCEPT}]}
          - {name: "", packets: [{expect: DROP}]}
        """);

    List<DynamicTest> tests = SuiteTests.of(folder).toList();

    assertThat(tests).hasSize(3).map(DynamicTest::getDisplayName).startsWith("holds", "fails");
    assertThatCode(tests.get(0).getExecutable()::execute).doesNotThrowAnyException();
    assertThatThrownBy(tests.get(1).getExecutable()::execute)
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll("suite.yaml:5", "expected ACCEPT, observed DROP", "policy drop");
    assertThatThrownBy(tests.get(2).getExecutable()::execute)
        .isInstanceOf(SandwallException.class)
        .hasMessageContaining("unknown key \"expect\"");
  }

  @Test
  void aDirectoryWithoutSuitesIsAnError() {
    assertThatThrownBy(SuiteTests.of(folder).findFirst().orElseThrow().getExecutable()::execute)
        .hasMessageContaining("holds no");
  }
}
