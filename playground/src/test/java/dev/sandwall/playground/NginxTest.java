package dev.sandwall.playground;

import static dev.sandwall.playground.TestServer.LOCAL;
import static dev.sandwall.playground.TestServer.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two instances behind real nginx, on deploy/nginx.conf with only its ports and paths changed. */
class NginxTest {
  private static final String OK_RUNS = "sandwall_runs_total{status=\"ok\"}";
  private static final int RUNS_AFTER_THE_STOP = 100;

  @AutoClose private final TestServer first = instance();
  @AutoClose private final TestServer second = instance();
  @TempDir private Path folder;
  private Process nginx;
  private URI front;
  private HttpClient client;

  @BeforeEach
  void startNginx() throws Exception {
    int port;
    try (var free = new ServerSocket(0, 1, InetAddress.ofLiteral(LOCAL))) {
      port = free.getLocalPort();
    }
    front = URI.create("https://" + LOCAL + ":" + port);
    client = HttpClient.newBuilder().sslContext(trustNewCertificate()).build();
    String site =
        Files.readString(Path.of(System.getProperty("sandwall.root"), "deploy/nginx.conf"))
            .replace("127.0.0.1:2001", first.uri().getAuthority())
            .replace("127.0.0.1:2002", second.uri().getAuthority())
            .replace("listen 443", "listen " + front.getAuthority())
            .replace("/etc/ssl/sandwall", folder.toString());
    Files.writeString(
        folder.resolve("nginx.conf"),
        """
        daemon off; master_process off; user root root; pid nginx.pid; events {}
        http {
          access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
          uwsgi_temp_path t; scgi_temp_path t;
          %s
        }
        """
            .formatted(site));
    nginx = start("/usr/sbin/nginx", "-p", folder.toString(), "-c", "nginx.conf", "-e", "stderr");
    await("nginx listens", () -> Files.exists(folder.resolve("nginx.pid")) || !nginx.isAlive());
    assertThat(nginx.isAlive()).as(Files.readString(folder.resolve("log"))).isTrue();
  }

  @AfterEach
  void stopNginx() throws InterruptedException {
    client.shutdownNow();
    nginx.destroyForcibly().waitFor();
  }

  @Test
  void stoppingOneInstanceUnderLoadLosesNoRequest() throws Exception {
    var next = new AtomicInteger();
    var workers = new ArrayList<Future<?>>();
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var last = new AtomicInteger(5000);
      for (int worker = 0; worker < 6; worker++) {
        workers.add(
            threads.submit(
                () -> {
                  for (int i = next.getAndIncrement(); i < last.get(); i = next.getAndIncrement()) {
                    assertThat(run("print " + i)).contains("\"stdout\":\"" + i + "\"");
                  }
                  return null;
                }));
      }
      await("both have served", () -> first.metric(OK_RUNS) >= 20 && second.metric(OK_RUNS) >= 20);

      first.playground.drain(TestServer.PATIENCE);
      first.playground.close();
      last.set(next.get() + RUNS_AFTER_THE_STOP);
    }

    for (Future<?> worker : workers) {
      worker.get();
    }
    assertThat(second.metric(OK_RUNS)).isGreaterThanOrEqualTo(RUNS_AFTER_THE_STOP);
  }

  @Test
  void thePagesWebSocketPassesThroughAndMetricsDoNot() throws Exception {
    var fromThePage = client.newWebSocketBuilder().header("Origin", front.toString());
    try (var socket = new SocketClient(fromThePage, front)) {
      socket.send(SocketClient.init("print gets", true)).write("through\n");

      assertThat(socket.next("data").get("data").asText()).isEqualTo("through\n");
    }
    var metrics = HttpRequest.newBuilder(front.resolve("/metrics")).build();
    assertThat(client.send(metrics, BodyHandlers.discarding()).statusCode()).isEqualTo(404);
  }

  private String run(String code) throws IOException, InterruptedException {
    var request =
        HttpRequest.newBuilder(front.resolve("/api/run"))
            .timeout(TestServer.PATIENCE)
            .POST(BodyPublishers.ofString(TestServer.code(code)));
    return client.send(request.build(), BodyHandlers.ofString()).body();
  }

  private SSLContext trustNewCertificate() throws Exception {
    String command =
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
            + " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem";
    assertThat(start(command.split(" ", -1)).waitFor()).isZero();
    var trusted = KeyStore.getInstance(KeyStore.getDefaultType());
    trusted.load(null, null);
    try (var pem = Files.newInputStream(folder.resolve("fullchain.pem"))) {
      trusted.setCertificateEntry(
          "nginx", CertificateFactory.getInstance("X.509").generateCertificate(pem));
    }
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(trusted);
    var tls = SSLContext.getInstance("TLS");
    tls.init(null, trust.getTrustManagers(), null);
    return tls;
  }

  private Process start(String... command) throws IOException {
    return new ProcessBuilder(command)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("log").toFile())
        .start();
  }

  private static TestServer instance() {
    return new TestServer(
        new Access(LOCAL, 0, List.of(), List.of(), List.of(LOCAL), null),
        TestServer.capacity(4, 16),
        TestServer.AMPLE);
  }
}
