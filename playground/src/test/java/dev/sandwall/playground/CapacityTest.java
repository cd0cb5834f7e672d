package dev.sandwall.playground;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.ruby.Limits;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapacityTest {
  @ParameterizedTest
  @CsvSource({"2, 24576, 8", "16, 8192, 7", "2, 2048, 1", "1, 256, 1", "256, 4194304, 512"})
  void runnersFollowTheCoresAsFarAsMemoryAllows(int cores, long mebibytes, int runners) {
    assertThat(Capacity.defaultRunners(Limits.DEFAULT, cores, mebibytes << 20)).isEqualTo(runners);
  }
}
