package dev.sandwall.cli;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Runs the common commands once, so that the build can record which classes they need. */
@Command(name = "warm-up", hidden = true)
final class WarmUpCommand implements Callable<Integer> {
  @Parameters(paramLabel = "EXAMPLES")
  private Path examples = Path.of("");

  /** Fails only for a command that is wrong. This machine may lack what a right one needs. */
  @Override
  public Integer call() {
    String quickStart = examples.resolve("quickstart.yaml").toString();
    String router = examples.resolve("nat-router/nftables.conf").toString();
    String docker = examples.resolve("docker-host/rules.v4").toString();
    var nowhere = new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8);
    var silent = new Terminal(InputStream.nullInputStream(), nowhere, nowhere, false);
    int exitCode = ExitCode.OK;
    for (List<String> command :
        List.of(
            List.of("test", "-v", "--timeout", "10s", examples.toString()),
            List.of("test", "--format", "json", "--jobs", "1", quickStart),
            List.of("test", "--coverage", "--mutate", quickStart),
            List.of("explain", router),
            List.of("map", router),
            List.of("diff", docker, router),
            List.of("init", docker),
            List.of("nse-runner", "--file", quickStart),
            List.of("ruby", "-e", "puts 1"),
            List.of("ruby", "--format", "json", "-e", "puts 1"))) {
      if (Main.run(silent, command.toArray(String[]::new)) == ExitCode.BAD_INPUT) {
        exitCode = ExitCode.BAD_INPUT;
      }
    }
    return exitCode;
  }
}
