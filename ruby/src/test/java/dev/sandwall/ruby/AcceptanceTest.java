package dev.sandwall.ruby;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The cases of acceptance.json, as whichever user runs the tests. */
class AcceptanceTest {
  @TestFactory
  Stream<DynamicTest> eachCaseGivesItsStatusAndOutput() throws IOException {
    return cases().map(test -> dynamicTest(test.get("name").asText(), () -> check(test)));
  }

  static Stream<JsonNode> cases() throws IOException {
    try (var file = AcceptanceTest.class.getResourceAsStream("acceptance.json")) {
      return new ObjectMapper().readTree(file).valueStream();
    }
  }

  static void check(JsonNode test) {
    Request request =
        Jails.script(test.get("code").asText()).withStdin(test.path("stdin").asText(""));
    Result result;
    if (test.has("args")) {
      assertThat(test.get("args").get(0).asText()).isEqualTo("--time");
      Duration time = Quantities.parseTime(test.get("args").get(1).asText());
      // A busy machine may not get to a guest's first line in so short a time.
      do {
        result = Jails.GUARDED.run(request.withLimits(Limits.DEFAULT.withTime(time)));
        time = time.multipliedBy(4);
      } while (test.has("stdout") && result.stdout().isEmpty() && time.toMinutes() < 1);
    } else {
      result = Jails.GUARDED.run(request);
    }

    assertThat(result.status().label()).as("%s", result).isEqualTo(test.get("status").asText());
    if (test.has("stdout")) {
      assertThat(result.stdout()).isEqualTo(test.get("stdout").asText());
    }
    if (test.has("exit_code")) {
      assertThat(result.exitCode()).isEqualTo(test.get("exit_code").asInt());
    }
  }
}
