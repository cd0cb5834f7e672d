package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManualsTest {
  @TempDir static Path share;

  @BeforeAll
  static void write() throws IOException {
    Manuals.main(new String[] {share.toString(), "1.2.3"});
  }

  @Test
  void eachCommandHasAPageWithEveryOptionOfItsHelp() throws IOException {
    for (String command : Commands.LISTED) {
      List<String> options =
          Pattern.compile("(?m)^ {2,6}(?:-\\w, )?(--[a-z-]+)")
              .matcher(Invocation.of(command, "--help").out())
              .results()
              .map(option -> option.group(1))
              .toList();

      assertThat(page("sandwall-" + command)).contains("Sandwall 1.2.3").contains(options);
      assertThat(page("sandwall")).contains("sandwall-" + command + "(1)");
    }
    assertThat(page("nse-runner")).contains("--report-dir DIR", "Exit: 0");
  }

  @ParameterizedTest
  @CsvSource({
    "sandwall, doc, doctor",
    "sandwall, test --sha, --shard",
    "nse-runner, --rep, --report-dir"
  })
  void bashCompletes(String program, String typed, String completed)
      throws IOException, InterruptedException {
    String script =
        """
        source "$1"
        COMP_LINE="$2 $3"
        COMP_WORDS=($COMP_LINE)
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        "_complete_$2"
        echo "${COMPREPLY[@]}"
        """;
    Path completion = share.resolve("bash-completion/completions/" + program);
    Process bash =
        new ProcessBuilder("bash", "-c", script, "bash", completion.toString(), program, typed)
            .start();

    assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8).strip())
        .isEqualTo(completed);
    assertThat(bash.waitFor()).isZero();
  }

  private static String page(String name) throws IOException {
    return Files.readString(share.resolve("man/man1/" + name + ".1")).replace("\\-", "-");
  }
}
