package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** This JVM's guests, as the host's kernel sees them. */
final class Guests {
  private Guests() {}

  /** Each guest is the child of a bubblewrap process. */
  static List<ProcessHandle> all() {
    return ProcessHandle.current().children().flatMap(ProcessHandle::children).toList();
  }

  /** Guests and bubblewrap processes, anywhere on the machine, that have no JVM above them. */
  static List<ProcessHandle> orphans() {
    return ProcessHandle.allProcesses()
        .filter(process -> commandLine(process).contains("\0-r/loader.rb\0"))
        .filter(process -> !isBelowJvm(process))
        .toList();
  }

  private static boolean isBelowJvm(ProcessHandle process) {
    return process
        .parent()
        .filter(parent -> commandLine(parent).contains("java\0") || isBelowJvm(parent))
        .isPresent();
  }

  private static String commandLine(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid() + "/cmdline"), ISO_8859_1);
    } catch (IOException gone) {
      return "";
    }
  }

  /** Gone, or dead and not yet reaped. */
  static boolean hasEnded(ProcessHandle process) {
    try {
      return Files.readString(Path.of("/proc/" + process.pid() + "/status")).contains("\tZ (");
    } catch (IOException gone) {
      return true;
    }
  }

  static void await(BooleanSupplier condition) {
    long deadline = System.nanoTime() + Duration.ofMinutes(2).toNanos();
    while (!condition.getAsBoolean()) {
      assertThat(deadline - System.nanoTime()).as("time left to wait").isPositive();
      LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
    }
  }
}
