package dev.sandwall.playground;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of docs/playground.md. api.spec.js runs the one in JavaScript. */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("sandwall.root"));

  @AutoClose private static final TestServer SERVER = new TestServer();

  @Test
  void theFirstCommandsServeAndRunAScript() throws Exception {
    String make = examples("(?m)^make playground").getFirst();
    String curl = examples("(?m)^curl .*").getFirst();

    assertThat(shell(make + " --dry-run")).contains("./sandwall serve");
    assertThat(
            shell(
                curl.replace("localhost:2000", SERVER.uri().getAuthority()) + " -s --noproxy '*'"))
        .startsWith("{\"status\":\"ok\",\"exit_code\":0,\"stdout\":\"HELLO\\n\"");
  }

  @Test
  void theLimitsShownBind() throws IOException {
    assertThat(examples("\\{\"time[^`]*"))
        .hasSize(2)
        .allSatisfy(
            limits ->
                assertThat(
                        SERVER
                            .post("/api/run", "{\"code\": \"sleep\", \"limits\": " + limits + "}")
                            .body())
                    .contains("the time limit of 500 ms"));
  }

  @Test
  void theMessageShownEndsTheInput() throws Exception {
    try (var client = new SocketClient(SERVER)) {
      client.send(SocketClient.init("p gets", false));
      client.send(TestServer.parse(examples("\\{[^`]*(?=` \\| to the server)").getFirst()));

      assertThat(client.next("data").get("data").asText()).isEqualTo("nil\n");
    }
  }

  @Test
  void thePodmanCommandFitsTheImage() throws Exception {
    String podman = examples("(?s)podman run .*?(?=```)").getFirst();
    List<String> words = shell("podman() { printf '%s\\n' \"$@\"; }\n" + podman).lines().toList();
    String port = words.get(words.indexOf("-p") + 1).replaceFirst(".*:", "");

    assertThat(Files.readString(ROOT.resolve("deploy/Containerfile")))
        .contains("-t " + words.getLast() + " ", "EXPOSE " + port + "\n");
  }

  @Test
  void systemdFindsNoFaultInTheUnit(@TempDir Path folder) throws Exception {
    String unit =
        Files.readString(ROOT.resolve("deploy/sandwall@.service"))
            .replace("/opt/sandwall", ROOT.toString());
    Path file = folder.resolve("sandwall@2001.service");
    String verify = "systemd-analyze verify '" + file + "' 2>&1 | grep sandwall@";

    Files.writeString(file, unit);
    assertThat(shell(verify)).isEmpty();
    Files.writeString(file, unit.replace("DynamicUser", "DynamicUsr"));
    assertThat(shell(verify)).contains("DynamicUsr");
  }

  private static List<String> examples(String pattern) throws IOException {
    return Pattern.compile(pattern)
        .matcher(Files.readString(ROOT.resolve("docs/playground.md")))
        .results()
        .map(found -> found.group())
        .toList();
  }

  private static String shell(String script) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder("sh", "-c", script)
            .directory(ROOT.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    process.waitFor();
    return output;
  }
}
