package dev.sandwall.playground;

import static dev.sandwall.playground.SocketClient.init;
import static dev.sandwall.playground.TestServer.AMPLE;
import static dev.sandwall.playground.TestServer.LOCAL;
import static dev.sandwall.playground.TestServer.PATIENCE;
import static dev.sandwall.playground.TestServer.capacity;
import static dev.sandwall.playground.TestServer.parse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OverloadTest {
  private static final String OTHER = "127.0.0.2";

  @Test
  void atTenTimesItsCapacityItRefusesCleanlyAnswersRightlyAndRecovers() {
    int places = 4 + 2 + 8;
    try (var server = new TestServer(capacity(4, 8))) {
      List<CompletableFuture<HttpResponse<String>>> burst =
          IntStream.range(0, 10 * places)
              .mapToObj(i -> server.runFrom("127.0.0." + (1 + i % 20), "sleep 1; print " + i))
              .toList();

      int answered = 0;
      for (int i = 0; i < burst.size(); i++) {
        HttpResponse<String> response = burst.get(i).join();
        if (response.statusCode() == 200) {
          assertPrinted(response, Integer.toString(i));
          answered++;
        } else {
          assertThat(response.statusCode()).isIn(429, 503);
          assertThat(response.headers().firstValue("Retry-After")).contains("1");
          assertThat(parse(response.body()).get("message").asText()).contains("try again");
        }
      }

      assertThat(answered).isBetween(4 + 8, burst.size() - 1);
      assertThat(server.metric("sandwall_runs_total{status=\"ok\"}")).isEqualTo(answered);
      server.awaitMetric("sandwall_running", 0);
      server.awaitMetric("sandwall_waiting", 0);
      assertPrinted(server.runFrom(LOCAL, "print :again").join(), "again");
    }
  }

  @Test
  void aClientThatHoldsEveryRunnerDoesNotDelayAnother() throws InterruptedException {
    try (var server = new TestServer(capacity(2, 1))) {
      var held = IntStream.range(0, 3).mapToObj(_ -> server.runFrom(LOCAL, "sleep")).toList();
      server.awaitMetric("sandwall_running", 2);
      server.awaitMetric("sandwall_waiting", 1);

      assertThat(server.runFrom(LOCAL, "1").join().statusCode()).isEqualTo(429);
      assertThat(server.runFrom(LOCAL, "1", "X-Forwarded-For", "192.0.2.1").join().statusCode())
          .as("a forwarded address from no proxy of ours")
          .isEqualTo(429);
      try (var socket = new SocketClient(server)) {
        JsonNode error = socket.next();
        assertThat(error.get("http_status").asInt()).isEqualTo(429);
        assertThat(error.get("retry_after").asInt()).isEqualTo(1);
      }
      assertPrinted(server.runFrom(OTHER, "print :served").join(), "served");
      assertThat(held).noneMatch(CompletableFuture::isDone);
    }
  }

  @Test
  void behindATrustedProxyEachForwardedAddressHasItsOwnShare() {
    var access = new Access(LOCAL, 0, List.of(), List.of(), List.of(LOCAL), null);
    try (var server = new TestServer(access, capacity(1, 0), AMPLE)) {
      var _ = server.runFrom(LOCAL, "sleep", "X-Forwarded-For", "192.0.2.1");
      server.awaitMetric("sandwall_running", 1);

      assertThat(server.runFrom(LOCAL, "1", "X-Forwarded-For", "192.0.2.1").join().statusCode())
          .isEqualTo(429);
      assertPrinted(server.runFrom(LOCAL, "print 2", "X-Forwarded-For", "192.0.2.2").join(), "2");
    }
  }

  @Test
  void aStalledUploadLosesItsPlaceAndItsConnection() throws IOException {
    try (var server = new TestServer(capacity(1, 1));
        var first = new RawClient(server, LOCAL);
        var second = new RawClient(server, LOCAL);
        var third = new RawClient(server, "127.0.0.3")) {
      int waiting = 0;
      for (RawClient slow : List.of(first, second, third)) {
        slow.send(RawClient.head(1000) + "{");
        server.awaitMetric("sandwall_waiting", ++waiting);
      }

      assertPrinted(server.runFrom(OTHER, "print :served").join(), "served");
      assertThat(second.isHungUpOn()).isTrue();
    }
  }

  @Test
  void aWaitingRequestGivesUpItsPlaceWhenItLeaves() throws Exception {
    try (var server = new TestServer(capacity(1, 2));
        var running = new SocketClient(server)) {
      running.send(init("sleep", false)).next("stage");
      try (var http = new RawClient(server, LOCAL);
          var socket = new SocketClient(server)) {
        http.send(RawClient.post(TestServer.code("1")));
        socket.send(init("1", true)).next("queued");
        server.awaitMetric("sandwall_waiting", 2);
      }

      server.awaitMetric("sandwall_waiting", 0);
      assertThat(server.metric("sandwall_run_seconds_count")).isZero();
    }
  }

  @Test
  void nobodyWaitsPastTheQueueTime() {
    try (var server =
        new TestServer(new Capacity(1, 1, Duration.ofMillis(100), 100, 1024, PATIENCE))) {
      var _ = server.runFrom(LOCAL, "sleep");
      server.awaitMetric("sandwall_running", 1);

      assertThat(server.runFrom(LOCAL, "1").join().statusCode()).isEqualTo(503);
    }
  }

  @Test
  void aClientThatHoldsEveryConnectionIsRefusedMoreAndYieldsToAnother() throws IOException {
    var held = new ArrayList<RawClient>();
    String health = RawClient.get("/healthz", "localhost");
    try (var server = new TestServer(new Capacity(1, 1, PATIENCE, 3, 1024, PATIENCE))) {
      for (int i = 0; i < 3; i++) {
        held.add(new RawClient(server, LOCAL));
        assertThat(held.getLast().send(health).response()).startsWith("HTTP/1.1 200");
      }

      held.add(new RawClient(server, LOCAL));
      assertThat(held.getLast().send(health).response())
          .startsWith("HTTP/1.1 429")
          .contains("Retry-After: 1", "Connection: close", "too many connections");
      assertPrinted(server.runFrom(OTHER, "print :served").join(), "served");
      assertThat(held.getFirst().isHungUpOn()).isTrue();
      assertThat(held.get(1).send(health).response()).startsWith("HTTP/1.1 200");
    } finally {
      for (RawClient client : held) {
        client.close();
      }
    }
  }

  @Test
  void aConnectionWithARunIsNeverReplaced() throws Exception {
    try (var server = new TestServer(new Capacity(1, 1, PATIENCE, 1, 1024, PATIENCE));
        var running = new SocketClient(server)) {
      running.send(init("print gets", false)).next("stage");

      assertThat(server.runFrom(OTHER, "1").join().statusCode()).isEqualTo(503);
      assertThat(running.write("alive\n").next("data").get("data").asText()).isEqualTo("alive\n");
    }
  }

  private static void assertPrinted(HttpResponse<String> response, String text) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    assertThat(parse(response.body()).get("stdout").asText()).as(response.body()).isEqualTo(text);
  }
}
