package dev.sandwall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The listings of one page of the manual, and a shell to try them in. */
record ManualPage(String text) {
  static ManualPage of(String name) throws IOException {
    return new ManualPage(Files.readString(Launcher.ROOT.resolve(name)));
  }

  List<String> listings(String language) {
    List<String> listings =
        Pattern.compile("(?s)```" + language + "\n(.*?)```")
            .matcher(text)
            .results()
            .map(block -> block.group(1))
            .toList();
    assertThat(listings).isNotEmpty();
    return listings;
  }

  /**
   * Runs each "$ command" of the console listings, which must print the lines below it. Times may
   * differ, and a line of three dots stands for any lines.
   *
   * @param setUp commands that prepare the empty network namespace in which each runs
   */
  void replay(Path folder, String setUp) throws IOException {
    for (String session : listings("console")) {
      assertThat(session).startsWith("$ ");
      for (String exchange : session.substring(2).split("(?m)^\\$ ", -1)) {
        String command = exchange.lines().findFirst().orElseThrow();
        String shown =
            timeless(exchange)
                .lines()
                .skip(1)
                .map(line -> line.equals("...") ? "(?s:.*)" : Pattern.quote(line) + " *\n")
                .collect(Collectors.joining());
        assertThat(timeless(shell(folder, setUp + "\n{ " + command + "\n} 2>&1").out()))
            .as(command)
            .matches(shown);
      }
    }
  }

  /** Runs a script in an empty network namespace, with this checkout's commands on PATH. */
  static Invocation shell(Path folder, String script) throws IOException {
    String start = "cd \"$0\"; PATH=${1%/*}:$PATH\n";
    return Launcher.run(
        List.of("unshare", "--net", "sh", "-ec", start + script, folder.toString()));
  }

  private static String timeless(String output) {
    return output
        .replaceAll("Picked up JAVA_TOOL_OPTIONS.*\n", "")
        .replaceAll("\\(\\d+ ms\\)", "(0 ms)");
  }
}
