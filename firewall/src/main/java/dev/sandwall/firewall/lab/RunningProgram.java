package dev.sandwall.firewall.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.firewall.SystemProgram;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A started program and what it has printed. */
final class RunningProgram {
  private static final int OUTPUT_KEPT = 1 << 20;

  private final Process process;
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();

  RunningProgram(ProcessBuilder builder) {
    process =
        SystemProgram.start(builder.redirectInput(new File("/dev/null")).redirectErrorStream(true));
  }

  Process process() {
    return process;
  }

  /** Takes in what it has printed, so that it never blocks on a full pipe. */
  void collectOutput() {
    try {
      InputStream pipe = process.getInputStream();
      byte[] bytes = pipe.readNBytes(pipe.available());
      output.write(bytes, 0, Math.min(bytes.length, OUTPUT_KEPT - output.size()));
    } catch (IOException closed) {
      // It has ended, and all of its output is in.
    }
  }

  String output() {
    collectOutput();
    return output.toString(UTF_8);
  }

  /** Whether all of its threads and children sleep, as a server does once it listens. */
  boolean isIdle() {
    List<ProcessHandle> inside = process.descendants().toList();
    return !inside.isEmpty() && inside.stream().allMatch(RunningProgram::sleeps);
  }

  private static boolean sleeps(ProcessHandle process) {
    try (var threads = Files.newDirectoryStream(Path.of("/proc/" + process.pid() + "/task"))) {
      for (Path thread : threads) {
        String status = Files.readString(thread.resolve("stat"), ISO_8859_1);
        if (!status.startsWith(") S", status.lastIndexOf(')'))) {
          return false;
        }
      }
      return true;
    } catch (IOException justEnded) {
      return false;
    }
  }
}
