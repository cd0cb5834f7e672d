package dev.sandwall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A client of the server that printed a given first line. */
final class ServeClient implements AutoCloseable {
  final URI uri;
  final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String token;

  ServeClient(String greeting, String token) {
    assertThat(greeting).startsWith("Serving the Ruby playground at http://");
    this.uri = URI.create(greeting.substring(greeting.indexOf("http://")));
    this.token = token;
  }

  HttpResponse<String> get(String path) {
    return http.sendAsync(request(path).build(), BodyHandlers.ofString()).join();
  }

  CompletableFuture<HttpResponse<String>> post(String path, String body) {
    var request = request(path).POST(BodyPublishers.ofString(body)).build();
    return http.sendAsync(request, BodyHandlers.ofString());
  }

  /** The code must need no escaping in JSON. */
  CompletableFuture<HttpResponse<String>> run(String code) {
    return post("/api/run", "{\"code\": \"" + code + "\"}");
  }

  /** The test's timeout bounds the wait. */
  void awaitText(String path, String text) throws InterruptedException {
    while (!get(path).body().contains(text)) {
      Thread.sleep(Duration.ofMillis(10));
    }
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(uri.resolve(path))
        .timeout(Duration.ofMinutes(2))
        .header("Authorization", "Bearer " + token);
  }

  @Override
  public void close() {
    http.shutdownNow();
  }
}
