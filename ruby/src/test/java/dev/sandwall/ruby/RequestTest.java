package dev.sandwall.ruby;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.Collections;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RequestTest {
  private static final byte[] EMPTY = new byte[0];
  private final Request request = Request.of("");

  @ParameterizedTest
  @ValueSource(strings = {"", "/a.rb", "../a.rb", "a/../b", "a//b", "a/", ".", "a\0b", "a\nb"})
  void refusesNamesThatLeaveTheirPlace(String name) {
    refuses(() -> request.withName(name), "relative path");
    refuses(() -> request.withFile(name, EMPTY), "relative path");
  }

  @Test
  void refusesFilesThatCollide() {
    refuses(() -> request.withFile("main.rb", EMPTY), "collide");
    refuses(() -> request.withFile("main.rb/x", EMPTY), "collide");
    refuses(() -> request.withFile("lib/a", EMPTY).withName("lib"), "collide");
    assertThat(request.withFile("lib/a", EMPTY).withName("li").sources()).hasSize(2);
  }

  @Test
  void refusesWhatIsTooLarge() {
    byte[] most = new byte[Request.MAX_SOURCE_BYTES];
    refuses(() -> Request.of(new byte[most.length + 1]), "16 MiB");
    refuses(() -> Request.of(most).withFile("a", new byte[1]), "16 MiB");
    refuses(() -> request.withArgs(Collections.nCopies(10_001, "")), "10,000 arguments");
    refuses(() -> request.withInputWait(Duration.ofDays(2)), "24 h");
  }

  @Test
  void refusesLimitsOutOfRange() {
    Limits limits = Limits.DEFAULT;
    refuses(() -> limits.withTime(Duration.ZERO), "time limit");
    refuses(() -> limits.withMemoryBytes(64), "memory limit");
    refuses(() -> limits.withObjects(0), "object limit");
    refuses(() -> limits.withThreads(0), "thread limit");
    refuses(() -> limits.withOutputBytes(-1), "output limit");
    refuses(() -> limits.withDiskBytes(-1), "disk limit");
  }

  @Test
  void aCeilingLowersLimitsAndNeverRaisesThem() {
    var low = new Limits(Duration.ofSeconds(1), 1 << 20, 1, 1, 1, 1, Level.STRICT);
    assertThat(Limits.DEFAULT.atMost(low)).isEqualTo(low);
    assertThat(low.atMost(Limits.DEFAULT)).isEqualTo(low);
  }

  @ParameterizedTest
  @CsvSource({
    "time, 1ms, 0ms",
    "time, 24h, 86400001ms",
    "memory, 1M, 1048575",
    "memory, 1T, 1099511627777",
    "objects, 1099511627776, 1099511627777",
    "threads, 4096, 4097",
    "output, 256M, 268435457",
    "disk, 1T, 1099511627777",
    "level, Strict, lax"
  })
  void aLimitIsReadFromTextUpToItsBound(String name, String last, String past) {
    assertThat(Limits.DEFAULT.with(name, last)).isNotEqualTo(Limits.DEFAULT);
    refuses(() -> Limits.DEFAULT.with(name, past), "must be");
    refuses(() -> Limits.DEFAULT.with(name + "s", last), "no limit named");
  }

  private static void refuses(ThrowingCallable call, String reason) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(reason);
  }
}
