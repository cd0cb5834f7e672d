package dev.sandwall.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The wall time and peak memory of one cold run of a command. */
record WholeProcess(double millis, double mebibytes) {

  /** Runs the commands in turn, so that each meets the same machine, and gives their medians. */
  static List<WholeProcess> medians(int rounds, List<List<String>> commands) {
    var runs = new ArrayList<List<WholeProcess>>();
    commands.forEach(_ -> runs.add(new ArrayList<>()));
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < commands.size(); i++) {
        runs.get(i).add(run(commands.get(i)));
      }
    }
    return runs.stream().map(WholeProcess::median).toList();
  }

  /** A command that fails has measured nothing, so that throws. */
  static WholeProcess run(List<String> command) {
    try {
      Path memory = Files.createTempFile("sandwall-bench", null);
      try {
        var timed = new ArrayList<>(List.of("/usr/bin/time", "-f", "%M", "-o", memory.toString()));
        timed.addAll(command);
        var builder = new ProcessBuilder(timed).redirectOutput(ProcessBuilder.Redirect.DISCARD);
        long start = System.nanoTime();
        int exit =
            builder
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start()
                .onExit()
                .join()
                .exitValue();
        double millis = (System.nanoTime() - start) / 1e6;
        if (exit != 0) {
          throw new IllegalStateException(command + " exited with " + exit);
        }
        return new WholeProcess(
            millis, Double.parseDouble(Files.readString(memory).strip()) / 1024);
      } finally {
        Files.delete(memory);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static WholeProcess median(List<WholeProcess> runs) {
    runs.sort(Comparator.comparingDouble(WholeProcess::millis));
    double peak = runs.stream().mapToDouble(WholeProcess::mebibytes).max().orElseThrow();
    return new WholeProcess(runs.get(runs.size() / 2).millis, peak);
  }
}
