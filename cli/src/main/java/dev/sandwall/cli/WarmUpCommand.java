package dev.sandwall.cli;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Runs the common commands once, so that the build can record which classes they need. */
@Command(name = "warm-up", hidden = true)
final class WarmUpCommand implements Runnable {
  @Parameters(paramLabel = "EXAMPLES")
  private Path examples = Path.of("");

  @Override
  public void run() {
    String quickStart = examples.resolve("quickstart.yaml").toString();
    var nowhere = new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8);
    var silent = new Terminal(InputStream.nullInputStream(), nowhere, nowhere, false);
    for (List<String> command :
        List.of(
            List.of("test", "-v", "--timeout", "10s", examples.toString()),
            List.of("test", "--format", "json", "--jobs", "1", quickStart),
            List.of("nse-runner", "--file", quickStart),
            List.of("ruby", "-e", "puts 1"),
            List.of("ruby", "--format", "json", "-e", "puts 1"))) {
      Main.run(silent, command.toArray(String[]::new));
    }
  }
}
