package dev.sandwall.playground;

import static dev.sandwall.playground.SocketClient.init;
import static dev.sandwall.playground.TestServer.LOCAL;
import static dev.sandwall.playground.TestServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.EOFException;
import java.io.IOException;
import java.net.SocketException;
import java.net.http.WebSocketHandshakeException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

class DrainTest {
  @AutoClose private final TestServer server = new TestServer(TestServer.capacity(1, 4));

  @Test
  void acceptedRunsFinishAndNewOnesAreSentElsewhere() throws InterruptedException {
    try (var running = new SocketClient(server)) {
      running.send(init("print gets", false)).next("stage");
      var queued = server.runFrom(LOCAL, "print :queued");
      server.awaitMetric("sandwall_waiting", 1);

      Thread stopping =
          Thread.startVirtualThread(
              () -> {
                server.playground.drain(TestServer.PATIENCE);
                server.playground.close();
              });
      await("the health check fails", () -> server.get("/healthz").statusCode() == 503);
      assertThat(server.runFrom("127.0.0.2", "1").join().statusCode()).isEqualTo(503);
      assertThatThrownBy(() -> new SocketClient(server).close())
          .hasCauseInstanceOf(WebSocketHandshakeException.class);

      assertThat(running.write("last\n").next("data").get("data").asText()).isEqualTo("last\n");
      assertThat(running.closeCode()).isEqualTo(4999);
      assertThat(queued.join().body()).contains("\"stdout\":\"queued\"");
      stopping.join();
    }
  }

  @Test
  void closingTellsThoseWhoAreLeftToTryAgain() throws InterruptedException {
    try (var socket = new SocketClient(server)) {
      socket.send(init("sleep", false)).next("stage");
      var running = server.runFrom("127.0.0.2", "sleep");
      server.awaitMetric("sandwall_running", 2);
      var queued = server.runFrom(LOCAL, "1");
      server.awaitMetric("sandwall_waiting", 1);

      server.playground.close();

      assertThat(socket.next("error").get("http_status").asInt()).isEqualTo(503);
      assertThat(running.join().statusCode()).isEqualTo(503);
      assertThat(queued.join().statusCode()).isEqualTo(503);
    }
  }

  /** Repeated, since a call must arrive at the moment when the port closes. */
  @RepeatedTest(value = 15, failureThreshold = 1)
  void closingLeavesNoCallerWaiting() {
    var answers = new AtomicInteger();
    List<Future<IOException>> callers;
    try (var threads = Executors.newCachedThreadPool()) {
      callers = Stream.generate(() -> threads.submit(() -> keepCalling(answers))).limit(6).toList();
      try {
        await("the callers are under way", () -> answers.get() >= 50);
      } finally {
        server.playground.close();
      }
    }

    assertThat(callers)
        .extracting(Future::resultNow)
        .hasOnlyElementsOfTypes(SocketException.class, EOFException.class);
  }

  /** Returns what ended the calls. */
  private IOException keepCalling(AtomicInteger answers) {
    for (int call = 0; call < 10_000; call++) {
      try (var client = new RawClient(server, "127.0.0.2")) {
        client.send(RawClient.get("/healthz", "localhost")).response();
        answers.incrementAndGet();
      } catch (IOException end) {
        return end;
      }
    }
    throw new AssertionError("the server never stopped answering");
  }
}
