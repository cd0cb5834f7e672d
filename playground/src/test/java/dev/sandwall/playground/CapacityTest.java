package dev.sandwall.playground;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.sandwall.ruby.Limits;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapacityTest {
  @ParameterizedTest
  @CsvSource({"2, 24576, 8", "16, 8192, 7", "2, 2048, 1", "1, 256, 1", "256, 4194304, 512"})
  void runnersFollowTheCoresAsFarAsMemoryAllows(int cores, long mebibytes, int runners) {
    assertThat(Capacity.defaultRunners(Limits.DEFAULT, cores, mebibytes << 20)).isEqualTo(runners);
  }

  @ParameterizedTest
  @CsvSource({"8, 1024, 308", "1, 165, 1"})
  void connectionsLeaveTheRunnersTheirDescriptors(int runners, int limit, int connections) {
    assertThat(Capacity.connectionsThatFit(runners, limit)).isEqualTo(connections);

    capacity(runners, connections).requireDescriptors(limit);
    assertThatIllegalStateException()
        .isThrownBy(() -> capacity(runners, connections + 1).requireDescriptors(limit))
        .withMessageContainingAll("need " + (limit + 2) + " descriptors", "ulimit -n");
  }

  private static Capacity capacity(int runners, int connections) {
    return new Capacity(runners, 0, Duration.ZERO, connections, 1024, Duration.ZERO);
  }
}
