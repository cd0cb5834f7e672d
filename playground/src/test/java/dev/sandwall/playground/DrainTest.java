package dev.sandwall.playground;

import static dev.sandwall.playground.SocketClient.init;
import static dev.sandwall.playground.TestServer.LOCAL;
import static dev.sandwall.playground.TestServer.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.http.WebSocketHandshakeException;
import org.junit.jupiter.api.AutoClose;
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
}
