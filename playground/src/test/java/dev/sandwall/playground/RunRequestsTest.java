package dev.sandwall.playground;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandwall.ruby.Level;
import dev.sandwall.ruby.Limits;
import dev.sandwall.ruby.Request;
import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunRequestsTest {
  private static final String LOWERING =
      """
      {"code": "", "args": ["a", 2], "limits": {"time": "500ms", "memory": "64M", "objects": 1e3,
       "threads": 2, "output": 100, "disk": "1K", "level": "STRICT"}}""";
  private static final Limits LOWERED =
      new Limits(Duration.ofMillis(500), 64 << 20, 1000, 2, 100, 1024, Level.STRICT);

  @Test
  void limitsAreWrittenAsOnTheCommandLine() {
    assertThat(read(LOWERING, Limits.DEFAULT).limits()).isEqualTo(LOWERED);
    assertThat(read(LOWERING, Limits.DEFAULT).args()).containsExactly("a", "2");
  }

  @Test
  void aByteOrderMarkAndWindowsLineEndsChangeNothing() {
    String saved = "\uFEFF" + LOWERING.replace("\n", "\r\n") + "\r\n";

    assertThat(read(saved, Limits.DEFAULT).limits()).isEqualTo(LOWERED);
  }

  @Test
  void describedLimitsCanBeAskedForButNoneCanBeRaised() {
    String ask = "{\"code\": \"\", \"limits\": %s}";

    assertThat(read(ask.formatted(RunRequests.describe(LOWERED)), Limits.DEFAULT).limits())
        .isEqualTo(LOWERED);
    assertThat(read(ask.formatted(RunRequests.describe(Limits.DEFAULT)), LOWERED).limits())
        .isEqualTo(LOWERED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                                          | must be a JSON object
          [1]                                         | must be a JSON object
          {"code": puts}                              | not valid JSON at line 1, column
          {"code": ""} {}                             | not valid JSON
          {}                                          | code is required as a string
          {"code": 1}                                 | code is required as a string
          {"code": "", "input": ""}                   | input is unknown; the keys are code, stdin
          {"code": "", "stdin": []}                   | stdin must be a string
          {"code": "", "args": "a"}                   | args must be an array
          {"code": "", "args": ["a", null]}           | args[1] must be a string
          {"code": "", "limits": 1}                   | limits must be an object
          {"code": "", "limits": {"tme": "1s"}}       | limits.tme is unknown
          {"code": "", "limits": {"time": 5}}         | limits.time: '5' is not a time with its unit
          {"code": "", "limits": {"time": {}}}        | limits.time: must be a number or a string
          {"code": "", "limits": {"threads": 0}}      | limits.threads: the thread limit must be
          {"code": "", "limits": {"memory": -1}}      | limits.memory: '-1' is not a size
          {"code": "", "limits": {"objects": 1e999}}  | limits.objects:
          {"code": "", "limits": {"level": "lax"}}    | limits.level: must be standard or strict
          [[[[[[[[[[[[[[[[[[[[                        | too complex
          """)
  void aMistakeIsNamed(String body, String message) {
    assertThatThrownBy(() -> read(body, Limits.DEFAULT))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(message);
  }

  @Property(seed = "5", tries = 1000)
  void aDamagedRequestIsRefusedOrStaysWithinTheLimits(
      @ForAll @IntRange(max = 1000) int place, @ForAll byte replacement) {
    byte[] body = LOWERING.getBytes(UTF_8);
    body[place % body.length] = replacement;
    try {
      Limits limits = RunRequests.read(Fields.parse(body), LOWERED).limits();
      assertThat(limits.atMost(LOWERED)).isEqualTo(limits);
    } catch (Refusal refusal) {
      assertThat(refusal.status().getCode()).isEqualTo(400);
    }
  }

  private static Request read(String body, Limits ceiling) {
    return RunRequests.read(Fields.parse(body.getBytes(UTF_8)), ceiling);
  }
}
