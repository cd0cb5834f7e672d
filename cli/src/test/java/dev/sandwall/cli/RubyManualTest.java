package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.ruby.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples of docs/ruby.md do what it says. */
class RubyManualTest {
  private static final String PAGE = "docs/ruby.md";

  @TempDir Path folder;

  @Test
  void eachCommandPrintsWhatIsShown() throws IOException {
    String[] sessions = String.join("", blocks("console")).split("(?m)^\\$ ", -1);

    assertThat(sessions).hasSizeGreaterThan(4);
    for (String session : List.of(sessions).subList(1, sessions.length)) {
      String[] commandAndOutput = session.split("\n", 2);
      Invocation run = Invocation.of((Object[]) words(commandAndOutput[0]));
      assertThat(steady(run.out() + run.err())).isEqualTo(steady(commandAndOutput[1]));
    }
  }

  @Test
  void theSynopsisIsTheHelps() throws IOException {
    assertThat(Invocation.of("ruby", "--help").out())
        .contains(blocks("text").getFirst().lines().toList());
  }

  @Test
  void theDefaultsAreTheRealOnes() throws IOException {
    for (String name : Limits.NAMES) {
      String shown = matches("\\| `--" + name + "` \\| `(.*?)`").getFirst();
      assertThat(Limits.DEFAULT.with(name, shown)).isEqualTo(Limits.DEFAULT);
    }
  }

  @Test
  void theJavaExampleRuns() throws IOException {
    Path source =
        Files.writeString(
            folder.resolve("Example.java"),
            """
            import static java.nio.charset.StandardCharsets.UTF_8;
            import dev.sandwall.ruby.*;
            void main() throws IOException {
            %s}
            """
                .formatted(blocks("java").getFirst()));

    assertThat(
            output(
                System.getProperty("java.home") + "/bin/java",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                source.toString()))
        .isEqualTo("HELLO\nlive\n");
  }

  @Test
  void theSuitePassesAndFailsOnceTheRulesLetTheScriptOut() throws IOException {
    String suite = blocks("yaml").getFirst();
    Path file = folder.resolve("suite.yaml");

    Invocation closed = Invocation.of("test", Files.writeString(file, suite));
    Invocation open =
        Invocation.of(
            "test", Files.writeString(file, suite.replace("policy drop", "policy accept")));

    assertThat(closed.code()).as("%s", closed).isEqualTo(ExitCode.OK);
    assertThat(open.out()).contains("leaked");
  }

  /** Without the measurements, and the quote that Ruby 3.4 changed. */
  private static String steady(String output) {
    return output.replaceAll("(_ms|_bytes|objects)\":\\d+", "$1").replace('`', '\'');
  }

  private static String[] words(String command) throws IOException {
    return output("sh", "-c", "sandwall() { printf '%s\\n' \"$@\"; }; " + command).split("\n");
  }

  private static String output(String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    return new String(process.getInputStream().readAllBytes(), UTF_8);
  }

  private static List<String> blocks(String language) throws IOException {
    return ManualPage.of(PAGE).listings(language);
  }

  private static List<String> matches(String pattern) throws IOException {
    return Pattern.compile(pattern)
        .matcher(ManualPage.of(PAGE).text())
        .results()
        .map(found -> found.group(1))
        .toList();
  }
}
