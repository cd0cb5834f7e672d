package dev.sandwall.playground;

import static dev.sandwall.playground.SocketClient.init;
import static dev.sandwall.playground.TestServer.json;
import static dev.sandwall.playground.TestServer.parse;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PistonSocketTest {
  @AutoClose private static final TestServer SERVER = new TestServer();

  @AutoClose private final SocketClient client = new SocketClient(SERVER);

  @Test
  void aPlainClientSeesPistonsMessagesAndNoOthers() throws InterruptedException {
    client.send(init("print 'name? '; warn gets.chomp; gets; sleep 0.3; exit 4", false));

    assertThat(client.next())
        .isEqualTo(
            parse(
                json(
                    Map.of(
                        "type", "runtime",
                        "language", "ruby",
                        "version", SERVER.sandbox.rubyVersion()))));
    assertThat(client.next()).isEqualTo(parse("{\"type\": \"stage\", \"stage\": \"run\"}"));
    assertThat(client.next()).isEqualTo(data("stdout", "name? "));
    assertThat(client.write("Zoë\n").next()).isEqualTo(data("stderr", "Zoë\n"));
    JsonNode exit = client.write("\n").next();
    assertThat(exit.get("type").asText()).isEqualTo("exit");
    assertThat(exit.get("stage").asText()).isEqualTo("run");
    assertThat(exit.get("code").asInt()).isEqualTo(4);
    assertThat(exit.get("signal").isNull()).isTrue();
    assertThat(client.closeCode()).isEqualTo(4999);
  }

  @Test
  void inputSentAheadIsKeptAndCanBeEnded() throws InterruptedException {
    byte[] first = json(init("print STDIN.read", false)).getBytes(UTF_8);
    client.socket.sendBinary(ByteBuffer.wrap(first), true).join();
    client.write("a").send(Map.of("type", "unheard of")).write("b").send(Map.of("type", "eof"));

    assertThat(client.next("data")).isEqualTo(data("stdout", "ab"));
  }

  @Test
  void allOutputComesBeforeTheExit() throws InterruptedException {
    client.send(init("20_000.times { |i| print \"#{i} é😀\\n\" }", false)).next("stage");

    var text = new StringBuilder();
    for (JsonNode next = client.next(); next.has("data"); next = client.next()) {
      text.append(next.get("data").asText());
    }

    assertThat(text.toString().lines()).hasSize(20_000).endsWith("19999 é😀");
    assertThat(text).doesNotContain("\uFFFD");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SIGTERM", "SIGINT", "SIGXCPU", "SIGKILL"})
  void aFatalSignalKillsAndAHarmlessOneDoesNot(String fatal) throws InterruptedException {
    client.send(init("print gets; sleep", false));
    client.send(signal("SIGWINCH")).send(signal("SIGINFO")).write("alive\n");
    assertThat(client.next("data")).isEqualTo(data("stdout", "alive\n"));

    JsonNode exit = client.send(signal(fatal)).next("exit");

    assertThat(exit.get("code").isNull()).isTrue();
    assertThat(exit.get("signal").asText()).isEqualTo(fatal);
    assertThat(exit.get("status").asText()).isEqualTo("SG");
  }

  @Test
  void aScriptCanTrapASignal() throws InterruptedException {
    client.send(
        init("trap('USR1') { print :got }; trap('TERM') { exit 5 }; print :up; sleep", false));
    assertThat(client.next("data")).isEqualTo(data("stdout", "up"));

    assertThat(client.send(signal("SIGUSR1")).next()).isEqualTo(data("stdout", "got"));
    JsonNode exit = client.send(signal("SIGTERM")).next("exit");

    assertThat(exit.get("code").asInt()).isEqualTo(5);
    assertThat(exit.get("signal").isNull()).isTrue();
  }

  @Test
  void aSignalSentBeforeTheScriptStartsIsKeptForIt() throws InterruptedException {
    JsonNode exit = client.send(init("sleep", false)).send(signal("SIGTERM")).next("exit");

    assertThat(exit.get("signal").asText()).isEqualTo("SIGTERM");
  }

  @ParameterizedTest
  @CsvSource({"0, 4999", "1, 1009"})
  void aMessageMayBeAsLargeAsABody(int excess, int closeCode) throws InterruptedException {
    String job = json(init("", false));

    var _ = client.socket.sendText(job + " ".repeat((1 << 20) + excess - job.length()), true);

    assertThat(client.closeCode()).isEqualTo(closeCode);
  }

  @Test
  void inputUpToItsBoundArrives() throws InterruptedException {
    String half = "x".repeat(1 << 19);
    client.send(init("print STDIN.read(1 << 20).size; sleep", false)).write(half).write(half);

    assertThat(client.next("data")).isEqualTo(data("stdout", "1048576"));
    assertThat(client.write("x").next("error").get("http_status").asInt()).isEqualTo(413);
  }

  @Test
  void withProgressTheClockStandsStillWhileInputIsDue() throws InterruptedException {
    client.send(init("gets", true));
    JsonNode first = client.next("progress");
    while (!first.get("reading").asBoolean()) {
      first = client.next("progress");
    }
    JsonNode last = first;
    for (int i = 0; i < 15; i++) {
      last = client.next("progress");
    }

    JsonNode result = client.write("\n").next("exit").get("result");

    assertThat(result.get("status").asText()).isEqualTo("ok");
    // Fifteen reports take at least 1.5 s.
    long counted = last.at("/usage/wall_ms").asLong() - first.at("/usage/wall_ms").asLong();
    assertThat(Duration.ofMillis(counted)).isLessThan(Duration.ofMillis(1500));
  }

  @Test
  void aClientThatLeavesHasItsRunKilled() throws InterruptedException {
    client.send(init("sleep", false)).next("stage");
    SERVER.awaitMetric("sandwall_running", 1);

    client.close();

    SERVER.awaitMetric("sandwall_running", 0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | {"type": "init"}                                 | 4000
          false | {"type": "unheard of"}                           | 4001
          false | {"type": "data", "stream": "stdin", "data": "x"} | 4003
          false | {"type": "signal", "signal": "SIGKILL"}          | 4003
          true  | {"type": "data", "stream": "stdout", "data": ""} | 4004
          true  | {"type": "signal", "signal": "KILL"}             | 4005
          """)
  void aBreachOfProtocolHasPistonsCloseCode(boolean afterInit, String message, int code)
      throws InterruptedException {
    if (afterInit) {
      client.send(init("sleep", false));
    }

    assertThat(client.send(parse(message)).closeCode()).isEqualTo(code);
  }

  @Test
  void aBadJobIsAnErrorMessage() throws InterruptedException {
    JsonNode error = client.send(Map.of("type", "init")).next();

    assertThat(error.get("message").asText()).isEqualTo("language is required as a string");
    assertThat(client.closeCode()).isEqualTo(4002);
  }

  @Test
  void theHandshakeAcceptsNoCompression() throws IOException {
    try (var raw = new RawClient(SERVER, TestServer.LOCAL)) {
      raw.send(
          """
          GET /api/v2/connect HTTP/1.1\r
          Host: localhost\r
          Connection: Upgrade\r
          Upgrade: websocket\r
          Sec-WebSocket-Version: 13\r
          Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r
          Sec-WebSocket-Extensions: permessage-deflate\r
          \r
          """);
      assertThat(raw.response()).startsWith("HTTP/1.1 101").doesNotContain("deflate");
    }
  }

  @Test
  void pingsAreAnsweredUntilTheyBecomeAFlood() throws InterruptedException {
    client.send(init("sleep", false));
    for (int i = 0; i < 1000; i++) {
      client.socket.sendPing(ByteBuffer.allocate(1)).join();
      client.next("pong");
    }

    client.socket.sendPing(ByteBuffer.allocate(1)).join();

    assertThat(client.closeCode()).isEqualTo(1006);
  }

  @Test
  void aScriptThatLeavesMuchInputUnreadIsStillHeardAndStopped() throws InterruptedException {
    var roomy = new Capacity(1, 1, TestServer.PATIENCE, 8, 4 << 20, Duration.ZERO);
    try (var server = new TestServer(roomy);
        var writer = new SocketClient(server)) {
      writer.send(init("STDIN.getc; print :read; sleep", false)).write("x".repeat(2 << 20));
      assertThat(writer.next("data")).isEqualTo(data("stdout", "read"));

      JsonNode exit = writer.write("more").send(signal("SIGTERM")).next("exit");

      assertThat(exit.get("signal").asText()).isEqualTo("SIGTERM");
    }
  }

  private static Map<String, String> signal(String name) {
    return Map.of("type", "signal", "signal", name);
  }

  private static JsonNode data(String stream, String data) {
    return Fields.newObject().put("type", "data").put("stream", stream).put("data", data);
  }
}
