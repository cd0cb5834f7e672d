package dev.sandwall.playground;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A client of Piston's WebSocket. Close and pong frames arrive as messages of those types. */
final class SocketClient implements WebSocket.Listener, AutoCloseable {
  final WebSocket socket;
  private final BlockingQueue<JsonNode> messages = new LinkedBlockingQueue<>();
  private final StringBuilder partial = new StringBuilder();

  SocketClient(TestServer server) {
    this(server.client(TestServer.LOCAL).newWebSocketBuilder(), server.uri());
  }

  SocketClient(WebSocket.Builder builder, URI server) {
    var uri = URI.create(server.toString().replace("http", "ws") + "/api/v2/connect");
    socket = builder.buildAsync(uri, this).join();
  }

  static Map<String, Object> init(String code, boolean progress) {
    return Map.of(
        "type", "init",
        "language", "ruby",
        "version", "*",
        "files", List.of(Map.of("content", code)),
        "progress", progress);
  }

  SocketClient send(Object message) {
    socket.sendText(TestServer.json(message), true).join();
    return this;
  }

  SocketClient write(String data) {
    return send(Map.of("type", "data", "stream", "stdin", "data", data));
  }

  JsonNode next() throws InterruptedException {
    JsonNode message = messages.poll(TestServer.PATIENCE.toSeconds(), TimeUnit.SECONDS);
    assertThat(message).as("a message").isNotNull();
    return message;
  }

  /** Skips to the next message of a type. */
  JsonNode next(String type) throws InterruptedException {
    for (JsonNode message = next(); ; message = next()) {
      if (message.get("type").asText().equals(type)) {
        return message;
      }
      assertThat(message.get("type").asText()).as("%s", message).isNotIn("close", "error");
    }
  }

  int closeCode() throws InterruptedException {
    return next("close").get("code").asInt();
  }

  @Override
  public CompletionStage<?> onText(WebSocket from, CharSequence text, boolean last) {
    partial.append(text);
    if (last) {
      messages.add(TestServer.parse(partial.toString()));
      partial.setLength(0);
    }
    from.request(1);
    return null;
  }

  @Override
  public CompletionStage<?> onPong(WebSocket from, ByteBuffer payload) {
    messages.add(Fields.newObject().put("type", "pong"));
    from.request(1);
    return null;
  }

  @Override
  public CompletionStage<?> onClose(WebSocket from, int code, String reason) {
    messages.add(Fields.newObject().put("type", "close").put("code", code));
    return null;
  }

  @Override
  public void onError(WebSocket from, Throwable error) {
    messages.add(Fields.newObject().put("type", "close").put("code", 1006));
  }

  @Override
  public void close() {
    socket.abort();
  }
}
