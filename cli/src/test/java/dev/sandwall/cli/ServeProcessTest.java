package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandwall.linux.account.Account;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** {@code serve} as a process that root starts, from jars that only root can read. */
@Timeout(180)
class ServeProcessTest {
  private static final String JOB =
      "\"language\": \"ruby\", \"version\": \">=3\", \"files\": [{\"content\": \"print 6 * 7\"}]";

  @TempDir private static Path jars;
  private Process server;

  @BeforeAll
  static void hideTheJars() throws IOException {
    boolean hasOtherUsers = !Files.readString(Path.of("/proc/self/uid_map")).matches("(?s).* 1\n");
    assumeTrue(System.getenv("CI") != null || (Account.processIsRoot() && hasOtherUsers));
    Files.setPosixFilePermissions(jars, PosixFilePermissions.fromString("rwx------"));
    ToolProvider jar = ToolProvider.findFirst("jar").orElseThrow();
    int count = 0;
    for (String entry : System.getProperty("java.class.path").split(":", -1)) {
      Path copy = jars.resolve(count++ + ".jar");
      if (Files.isRegularFile(Path.of(entry))) {
        Files.copy(Path.of(entry), copy);
      } else if (entry.endsWith("/classes")) {
        var log = new PrintWriter(new StringWriter());
        assertThat(jar.run(log, log, "cf", copy.toString(), "-C", entry, ".")).isZero();
      }
    }
  }

  @AfterEach
  void stop() throws InterruptedException {
    server.destroyForcibly().waitFor();
  }

  @Test
  void everyThreadLeavesRootAndEverythingStillWorks() throws Exception {
    try (var client = start()) {
      try (var threads = Files.list(Path.of("/proc/" + server.pid() + "/task"))) {
        assertThat(threads.map(ServeProcessTest::status).filter(status -> !status.isEmpty()))
            .hasSizeGreaterThan(5)
            .allSatisfy(
                status ->
                    assertThat(status)
                        .containsPattern("Uid:(\t65534){4}\nGid:(\t65534){4}\n")
                        .containsPattern("Groups:\\s*\n")
                        .containsPattern("CapPrm:\t0+\n"));
      }
      for (String path : List.of("/", "/lib/crelt/index.js", "/openapi.json", "/metrics")) {
        assertThat(client.get(path).statusCode()).as(path).isEqualTo(200);
      }
      assertThat(client.get("/missing").statusCode()).isEqualTo(404);
      assertThat(client.post("/api/run", "{").join().statusCode()).isEqualTo(400);
      assertThat(client.post("/api/v2/execute", "{" + JOB + "}").join().body())
          .contains("\"stdout\":\"42\"");
      assertThat(closeCodeOfARun(client)).isEqualTo(4999);
    }
  }

  @Test
  void sigtermLetsARunFinishAndExitsWithZero() throws Exception {
    try (var client = start()) {
      var run = client.run("sleep 3; print :finished");
      client.awaitText("/metrics", "sandwall_running 1");

      server.toHandle().destroy();

      assertThat(run.join().body()).contains("\"stdout\":\"finished\"");
      assertThat(server.waitFor()).isZero();
      assertThat(server.inputReader(UTF_8).lines()).isEmpty();
    }
  }

  @Test
  void aSecondSigtermStopsAtOnce() throws Exception {
    try (var client = start()) {
      var run = client.run("sleep");
      client.awaitText("/metrics", "sandwall_running 1");
      server.toHandle().destroy();
      client.awaitText("/healthz", "stopping");

      server.toHandle().destroy();

      assertThat(run.join().statusCode()).isEqualTo(503);
      assertThat(server.waitFor()).isZero();
    }
  }

  @Test
  void aRootThatCannotBecomeAnotherUserDoesNotServe() throws Exception {
    launch("unshare", "--map-root-user");

    assertThat(server.inputReader(UTF_8).readLine()).contains("will not serve as root");
    assertThat(server.waitFor()).isEqualTo(3);
  }

  @Test
  void aFloodOfConnectionsLeavesScriptsTheirDescriptors() throws Exception {
    launch("prlimit", "--nofile=300");
    var flood = new ArrayList<Socket>();
    try (var client = new ServeClient(server.inputReader(UTF_8).readLine(), "none")) {
      for (int i = 0; i < 900; i++) {
        flood.add(
            new Socket(
                InetAddress.ofLiteral("127.0.0.1"),
                client.uri.getPort(),
                InetAddress.ofLiteral("127.0.0.2"),
                0));
      }

      assertThat(client.run("print 6 * 7").join().body()).contains("\"stdout\":\"42\"");
    } finally {
      for (Socket socket : flood) {
        socket.close();
      }
    }
    server.toHandle().destroy();
    assertThat(server.inputReader(UTF_8).lines()).isEmpty();
  }

  @Test
  void tooFewDescriptorsAreRefusedAtTheStart() throws Exception {
    launch("prlimit", "--nofile=190");

    assertThat(server.inputReader(UTF_8).readLine()).contains("the limit is 190", "ulimit -n");
    assertThat(server.waitFor()).isEqualTo(3);
  }

  private ServeClient start() throws IOException {
    launch();
    return new ServeClient(server.inputReader(UTF_8).readLine(), "none");
  }

  private void launch(String... wrapper) throws IOException {
    var command = new ArrayList<>(List.of(wrapper));
    command.add(Path.of(System.getProperty("java.home"), "bin/java").toString());
    command.addAll(List.of("-XX:-UsePerfData", "--enable-native-access=ALL-UNNAMED"));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp", jars + "/*", Main.class.getName()));
    command.addAll(List.of("serve", "--port=0", "--runners=2", "--time=10m", "--drain-time=10m"));
    server = new ProcessBuilder(command).directory(jars.toFile()).redirectErrorStream(true).start();
  }

  private static int closeCodeOfARun(ServeClient client) {
    var closed = new CompletableFuture<Integer>();
    var listener =
        new WebSocket.Listener() {
          @Override
          public CompletionStage<?> onClose(WebSocket socket, int code, String reason) {
            closed.complete(code);
            return null;
          }

          @Override
          public void onError(WebSocket socket, Throwable error) {
            closed.completeExceptionally(error);
          }
        };
    URI uri = URI.create("ws://" + client.uri.getAuthority() + "/api/v2/connect");
    WebSocket socket = client.http.newWebSocketBuilder().buildAsync(uri, listener).join();
    socket.sendText("{\"type\": \"init\", " + JOB + "}", true).join();
    return closed.join();
  }

  /** Empty for a thread that has just ended. */
  private static String status(Path thread) {
    try {
      return Files.readString(thread.resolve("status"));
    } catch (IOException gone) {
      return "";
    }
  }
}
