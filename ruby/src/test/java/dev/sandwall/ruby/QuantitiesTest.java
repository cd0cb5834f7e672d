package dev.sandwall.ruby;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantitiesTest {
  @ParameterizedTest
  @CsvSource({"500ms,500", "5s,5000", "1.5S,1500", "2m,120000", "1 h,3600000"})
  void readsTimes(String text, long millis) {
    assertThat(Quantities.parseTime(text)).hasMillis(millis);
  }

  @ParameterizedTest
  @CsvSource({"0,0", "100B,100", "1k,1024", "64M,67108864", "64 MiB,67108864", "0.5GB,536870912"})
  void readsSizes(String text, long bytes) {
    assertThat(Quantities.parseSize(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "5", "-1s", "s", "5 parsecs", "1e3s", "99999999999999999999h"})
  void refusesWhatIsNoTime(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Quantities.parseTime(text))
        .withMessageStartingWith("'" + text + "' is ");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "M", "-1", "64X", "1.5.2M", "99999999999T"})
  void refusesWhatIsNeitherSizeNorCount(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> Quantities.parseSize(text));
    assertThatIllegalArgumentException().isThrownBy(() -> Quantities.parseCount(text));
  }

  @Property(seed = "1", tries = 300)
  void readsBackWhatItWrites(
      @ForAll @LongRange(max = 1 << 20) long number, @ForAll @IntRange(max = 42) int shift) {
    long bytes = number << shift;
    assertThat(Quantities.parseSize(Quantities.formatSize(bytes))).isEqualTo(bytes);
    Duration time = Duration.ofMillis(number * shift);
    assertThat(Quantities.parseTime(Quantities.formatTime(time))).isEqualTo(time);
    assertThat(Quantities.parseCount(number + "_000")).isEqualTo(number * 1000);
  }
}
