package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the sessions that docs/analysis.md shows, beside a copy of the example that it names. */
class AnalysisManualTest {
  private static final Path ROOT = Path.of(System.getProperty("sandwall.root"));

  /** The machine whose network the manual saves. */
  private static final String MACHINE =
      """
      ip link add wan type veth peer name lan && ip link set wan up && ip link set lan up &&
      ip addr add 203.0.113.2/24 dev wan && ip addr add 192.168.1.1/24 dev lan &&
      ip route add default via 203.0.113.1 &&
      """;

  @TempDir Path folder;

  static Stream<String> sessions() throws IOException {
    return Pattern.compile("(?s)```\\w*\n(.*?)```")
        .matcher(Files.readString(ROOT.resolve("docs/analysis.md")))
        .results()
        .map(block -> block.group(1));
  }

  @ParameterizedTest(name = "session {index}")
  @MethodSource("sessions")
  void eachCommandPrintsWhatIsShown(String session) throws Exception {
    for (String name : List.of("nftables.conf", "suite.yaml")) {
      Files.copy(ROOT.resolve("examples/nat-router").resolve(name), folder.resolve(name));
    }
    assertThat(session).startsWith("$ ");
    for (String exchange : session.substring(2).split("(?m)^\\$ ", -1)) {
      String command = exchange.lines().findFirst().orElseThrow();
      // A line of three dots stands for any lines.
      String shown =
          exchange
              .lines()
              .skip(1)
              .map(line -> line.equals("...") ? "(?s:.*)" : Pattern.quote(line) + "\n")
              .collect(Collectors.joining());
      assertThat(command.startsWith("sandwall ") ? sandwall(command) : shell(command))
          .as(command)
          .matches(shown);
    }
  }

  private String sandwall(String command) {
    Invocation run =
        Invocation.of(
            Arrays.stream(command.split(" ", -1))
                .skip(1)
                .map(word -> word.matches("\\w+\\.[a-z]+") ? folder.resolve(word) : word)
                .toArray());
    return (run.out() + run.err()).replace(folder + "/", "");
  }

  private String shell(String command) throws IOException, InterruptedException {
    Process shell =
        new ProcessBuilder("unshare", "--net", "sh", "-c", MACHINE + command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    String printed = new String(shell.getInputStream().readAllBytes(), UTF_8);
    assertThat(shell.waitFor()).as(printed).isZero();
    return printed;
  }
}
