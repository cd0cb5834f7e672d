package dev.sandwall.playground;

import static dev.sandwall.playground.TestServer.LOCAL;
import static dev.sandwall.playground.TestServer.code;
import static dev.sandwall.playground.TestServer.parse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sandwall.ruby.Request;
import dev.sandwall.ruby.Result;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunApiTest {
  @AutoClose private static final TestServer SERVER = new TestServer();

  @Test
  void runsAScriptWithInputAndArguments() {
    JsonNode result =
        SERVER.answer(
            "/api/run",
            Map.of(
                "code", "print STDIN.read.upcase; warn ARGV.inspect; exit 3",
                "stdin", "héllo 😀",
                "args", List.of("a b", "--time")));

    assertThat(result.get("status").asText()).isEqualTo("error");
    assertThat(result.get("exit_code").asInt()).isEqualTo(3);
    assertThat(result.get("stdout").asText()).isEqualTo("HÉLLO 😀");
    assertThat(result.get("stderr").asText()).isEqualTo("[\"a b\", \"--time\"]\n");
  }

  @Test
  void theAnswerIsWhatTheCommandLinePrints() {
    Result result =
        SERVER.sandbox.run(Request.of("print 1; raise 'é'").withLimits(TestServer.AMPLE));

    assertThat(Results.describe(result).toString()).isEqualTo(result.toJson());
  }

  @Test
  void aLoweredLimitBindsAndIsCounted() {
    String series = "sandwall_runs_total{status=\"time_limit\"}";
    double before = SERVER.metric(series);

    JsonNode result =
        SERVER.answer("/api/run", Map.of("code", "sleep", "limits", Map.of("time", "100ms")));

    assertThat(result.get("message").asText()).endsWith("time limit of 100 ms");
    assertThat(SERVER.metric(series)).isEqualTo(before + 1);
    assertThat(SERVER.metric("sandwall_run_seconds_bucket{le=\"+Inf\"}"))
        .isGreaterThan(SERVER.metric("sandwall_run_seconds_bucket{le=\"0.025\"}"));
  }

  @Test
  void aLargeInputAndOutputArriveWhole() {
    String text = "0123456789".repeat(100_000);

    JsonNode result = SERVER.answer("/api/run", Map.of("code", "print STDIN.read", "stdin", text));

    assertThat(result.get("stdout").asText()).isEqualTo(text);
  }

  @Test
  void aBodyPastTheLimitIsRefusedAndTheClientGetsToSeeIt() throws IOException {
    try (var client = new RawClient(SERVER, LOCAL)) {
      client.send(RawClient.post("x".repeat(20 << 20)));

      assertThat(client.response()).startsWith("HTTP/1.1 413").contains("limit of 1 MiB");
    }
  }

  @Test
  void aBodyPastTheLimitIsRefusedBeforeItIsSent() throws IOException {
    try (var client = new RawClient(SERVER, LOCAL)) {
      assertThat(client.send(RawClient.head(1L << 40)).response()).startsWith("HTTP/1.1 413");
      assertThat(client.isHungUpOn()).isTrue();
    }
  }

  @Test
  void aBodyOfUnknownLengthMeetsTheLimitToo() {
    var chunked = BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(new byte[2 << 20]));

    assertThat(SERVER.send(SERVER.request("/api/run").POST(chunked)).statusCode()).isEqualTo(413);
  }

  @Test
  void aClientThatLeavesHasItsRunKilled() throws IOException {
    String series = "sandwall_runs_total{status=\"cancelled\"}";
    int before = (int) SERVER.metric(series);
    SERVER.awaitMetric("sandwall_running", 0);
    try (var client = new RawClient(SERVER, LOCAL)) {
      client.send(RawClient.post(code("sleep")));
      SERVER.awaitMetric("sandwall_running", 1);
    }

    SERVER.awaitMetric(series, before + 1);
    SERVER.awaitMetric("sandwall_running", 0);
  }

  @Test
  void aConnectionServesRunAfterRun() throws IOException {
    try (var client = new RawClient(SERVER, LOCAL)) {
      for (String word : List.of("first", "second")) {
        client.send(RawClient.post(code("sleep 0.2; print :" + word)));

        assertThat(client.response()).contains("\"stdout\":\"" + word + "\"");
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "GET, /api/run, 405, takes POST",
    "DELETE, /healthz, 405, 'takes GET, HEAD'",
    "GET, /api/v2/connect, 426, takes a WebSocket",
    "POST, /api/v2/packages, 404, /openapi.json",
    "GET, /missing.js, 404, /openapi.json",
    "GET, /index.html, 404, /openapi.json",
    "POST, /api/run, 400, must be a JSON object"
  })
  void aWrongTurnIsExplainedInJson(String method, String path, int status, String message) {
    var response = SERVER.send(SERVER.request(path).method(method, BodyPublishers.noBody()));

    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(parse(response.body()).get("message").asText()).contains(message);
  }

  @Test
  void filesAreCompressedAndRevalidated() {
    var plain = SERVER.get("/main.js");
    var compressed = SERVER.get("/main.js", "Accept-Encoding", "gzip, br");
    String tag = plain.headers().firstValue("ETag").orElseThrow();

    assertThat(plain.body()).contains("import");
    assertThat(compressed.headers().firstValue("Content-Encoding")).contains("gzip");
    assertThat(SERVER.get("/main.js", "If-None-Match", tag).statusCode()).isEqualTo(304);
    assertThat(SERVER.get("/style.css", "If-None-Match", tag).statusCode()).isEqualTo(200);
  }

  @Test
  void aFileHasOneNameOnly() throws IOException {
    for (String path : List.of("/lib/../main.js", "/../page/main.js", "/lib//crelt/index.js")) {
      try (var client = new RawClient(SERVER, LOCAL)) {
        assertThat(client.send(RawClient.get(path, "localhost")).response())
            .startsWith("HTTP/1.1 40");
      }
    }
  }

  @Test
  void healthFollowsTheSandbox() {
    try (var server = new TestServer()) {
      assertThat(server.get("/healthz").statusCode()).isEqualTo(200);

      server.sandbox.close();
      var failed = server.post("/api/run", code("1"));

      assertThat(failed.statusCode()).isEqualTo(500);
      assertThat(parse(failed.body()).get("status").asText()).isEqualTo("sandbox_failure");
      assertThat(server.get("/healthz").statusCode()).isEqualTo(503);
    }
  }

  @ParameterizedTest
  @CsvSource({"0, 200", "1, 413"})
  void aBodyMayFillItsLimit(int excess, int status) {
    String body = "{\"code\": \"\"}";

    assertThat(
            SERVER
                .post("/api/run", body + " ".repeat((1 << 20) + excess - body.length()))
                .statusCode())
        .isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({"9993, 200", "9994, 400"})
  void aBodyMayHoldTenThousandTokens(int arguments, int status) {
    String body = TestServer.json(Map.of("code", "", "args", Collections.nCopies(arguments, "")));

    assertThat(SERVER.post("/api/run", body).statusCode()).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({"15, args[0] must be a string", "16, too complex"})
  void aBodyMayBeNestedSixteenDeep(int arrays, String message) {
    String body = "{\"code\": \"\", \"args\": " + "[".repeat(arrays) + "]".repeat(arrays) + "}";

    assertThat(SERVER.post("/api/run", body).body()).contains(message);
  }
}
