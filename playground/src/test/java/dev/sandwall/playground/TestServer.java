package dev.sandwall.playground;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sandwall.ruby.Limits;
import dev.sandwall.ruby.Sandbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** A real playground over the real jail, on a free loopback port. */
final class TestServer implements AutoCloseable {
  /** Guests run at the lowest priority, so a busy machine must not cost a test its time limit. */
  static final Duration PATIENCE = Duration.ofSeconds(90);

  static final Limits AMPLE = Limits.DEFAULT.withTime(PATIENCE);
  static final String LOCAL = "127.0.0.1";

  private static final ObjectMapper JSON = new ObjectMapper();

  final Playground playground;
  final Sandbox sandbox = Sandbox.builder().pool(1).build();
  private final Map<String, HttpClient> clients = new ConcurrentHashMap<>();

  TestServer() {
    this(capacity(4, 16));
  }

  TestServer(Capacity capacity) {
    this(Access.loopback(0), capacity, AMPLE);
  }

  TestServer(Access access, Capacity capacity, Limits limits) {
    try {
      playground = Playground.bind(access, capacity, limits);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    playground.serve(sandbox);
  }

  static Capacity capacity(int runners, int queue) {
    return new Capacity(runners, queue, PATIENCE, 1024, 1 << 20, PATIENCE);
  }

  static Access withToken(String token) {
    return new Access(LOCAL, 0, List.of(), List.of(), List.of(), token);
  }

  static String json(Object value) {
    return JSON.valueToTree(value).toString();
  }

  static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String code(String code) {
    return json(Map.of("code", code));
  }

  static void await(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + Duration.ofSeconds(60).toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("time left until %s", what).isPositive();
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
  }

  URI uri() {
    return playground.uri();
  }

  /** Each loopback address is a client of its own to the server. */
  HttpClient client(String address) {
    return clients.computeIfAbsent(
        address,
        _ ->
            HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .localAddress(InetAddress.ofLiteral(address))
                .build());
  }

  HttpRequest.Builder request(String path, String... headers) {
    var request = HttpRequest.newBuilder(uri().resolve(path)).timeout(PATIENCE);
    return headers.length == 0 ? request : request.headers(headers);
  }

  HttpResponse<String> send(HttpRequest.Builder request) {
    return client(LOCAL).sendAsync(request.build(), BodyHandlers.ofString()).join();
  }

  HttpResponse<String> get(String path, String... headers) {
    return send(request(path, headers));
  }

  HttpResponse<String> post(String path, String body, String... headers) {
    return send(request(path, headers).POST(BodyPublishers.ofString(body)));
  }

  CompletableFuture<HttpResponse<String>> runFrom(String address, String code, String... headers) {
    var request = request("/api/run", headers).POST(BodyPublishers.ofString(code(code))).build();
    return client(address).sendAsync(request, BodyHandlers.ofString());
  }

  /** The body of a POST that must succeed. */
  JsonNode answer(String path, Object body) {
    var response = post(path, json(body));
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return parse(response.body());
  }

  double metric(String series) {
    return get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(series + " "))
        .mapToDouble(line -> Double.parseDouble(line.substring(series.length())))
        .findFirst()
        .orElseThrow();
  }

  void awaitMetric(String series, int value) {
    await(series + " is " + value, () -> metric(series) == value);
  }

  @Override
  public void close() {
    clients.values().forEach(HttpClient::shutdownNow);
    playground.close();
  }
}
