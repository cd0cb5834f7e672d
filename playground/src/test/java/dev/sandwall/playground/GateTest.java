package dev.sandwall.playground;

import static dev.sandwall.playground.TestServer.LOCAL;
import static dev.sandwall.playground.TestServer.code;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GateTest {
  private static final String FRIEND = "https://friend.example";
  private static final String BEARER = "Bearer s3cret/+=";

  @AutoClose
  private static final TestServer SERVER =
      new TestServer(
          new Access(LOCAL, 0, List.of("Play.Example"), List.of(FRIEND), List.of(), "s3cret/+="),
          TestServer.capacity(4, 4),
          TestServer.AMPLE);

  @ParameterizedTest
  @CsvSource({
    "localhost:2000, 200",
    "127.0.0.1, 200",
    "[::1]:2000, 200",
    "PLAY.example, 200",
    "rebound.example, 403",
    "localhost.rebound.example, 403",
    "127.0.0.1.rebound.example, 403"
  })
  void onlyKnownNamesAreAnswered(String host, int status) throws IOException {
    try (var client = new RawClient(SERVER, LOCAL)) {
      assertThat(client.send(RawClient.get("/", host)).response()).startsWith("HTTP/1.1 " + status);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"https://other.example", "null", "http://127.0.0.1:1", FRIEND + ".evil"})
  void anotherSitesPageIsRefused(String origin) {
    assertThat(postFrom(origin)).isEqualTo(403);
    assertThat(handshake(to -> to.header("Authorization", BEARER).header("Origin", origin)))
        .isEqualTo(403);
  }

  @Test
  void itsOwnPageAndAnAllowedSiteAreLetIn() {
    for (String origin : List.of(SERVER.uri().toString(), FRIEND)) {
      assertThat(postFrom(origin)).isEqualTo(200);
      assertThat(handshake(to -> to.header("Authorization", BEARER).header("Origin", origin)))
          .isEqualTo(101);
    }
  }

  @Test
  void anAllowedSitesPreflightNeedsNoToken() {
    var response =
        SERVER.send(
            SERVER
                .request("/api/run", "Origin", FRIEND)
                .method("OPTIONS", BodyPublishers.noBody()));

    assertThat(response.statusCode()).isEqualTo(204);
    assertThat(response.headers().firstValue("Access-Control-Allow-Origin")).contains(FRIEND);
    assertThat(response.headers().firstValue("Access-Control-Allow-Headers").orElseThrow())
        .contains("Authorization");
  }

  @ParameterizedTest
  @CsvSource({
    "POST, /api/run, 400",
    "POST, /api/run/, 400",
    "POST, /api/v2/execute, 400",
    "GET, /api/v2/runtimes, 200",
    "GET, /api/limits, 200",
    "HEAD, /metrics, 200"
  })
  void theApiNeedsTheToken(String method, String path, int statusWithToken) {
    var request = SERVER.request(path).method(method, BodyPublishers.noBody());

    assertThat(SERVER.send(request).statusCode()).isEqualTo(401);
    assertThat(SERVER.send(request.setHeader("Authorization", "Bearer s3cret")).statusCode())
        .isEqualTo(401);
    assertThat(SERVER.send(request.setHeader("Authorization", BEARER)).statusCode())
        .isEqualTo(statusWithToken);
  }

  @Test
  void theWebSocketNeedsTheTokenAndTheHealthCheckDoesNot() {
    assertThat(handshake(to -> to)).isEqualTo(401);
    assertThat(handshake(to -> to.subprotocols("piston", "bearer.czNjcmV0"))).isEqualTo(401);
    assertThat(handshake(to -> to.subprotocols("piston", "bearer.czNjcmV0Lys9"))).isEqualTo(101);
    assertThat(SERVER.get("/healthz").statusCode()).isEqualTo(200);
  }

  @Test
  void thePagesPolicyIsStrictAndItsNonceIsNewEachTime() {
    String first = SERVER.get("/").headers().firstValue("Content-Security-Policy").orElseThrow();
    String second = SERVER.get("/").headers().firstValue("Content-Security-Policy").orElseThrow();

    assertThat(first).startsWith("default-src 'none';").doesNotContain("unsafe", "*");
    assertThat(first).isNotEqualTo(second);
  }

  @Test
  void malformedSettingsAreErrors() {
    List<String> none = List.of();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Gate(new Access(LOCAL, 0, List.of("a.example:80"), none, none, null)))
        .withMessageContaining("allowed host \"a.example:80\"");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Gate(new Access(LOCAL, 0, none, List.of(FRIEND + "/"), none, null)))
        .withMessageContaining("allowed origin");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Gate(TestServer.withToken("")))
        .withMessageContaining("the token must be");
    assertThat(TestServer.withToken("s3cret").toString()).doesNotContain("s3cret");
  }

  private static int postFrom(String origin) {
    return SERVER
        .post("/api/run", code("1"), "Authorization", BEARER, "Origin", origin)
        .statusCode();
  }

  private static int handshake(UnaryOperator<WebSocket.Builder> headers) {
    try {
      new SocketClient(headers.apply(SERVER.client(LOCAL).newWebSocketBuilder()), SERVER.uri())
          .close();
      return 101;
    } catch (CompletionException refused) {
      return ((WebSocketHandshakeException) refused.getCause()).getResponse().statusCode();
    }
  }
}
