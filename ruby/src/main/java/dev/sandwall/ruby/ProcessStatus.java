package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.Stream;

/** What the kernel says of a process in /proc/PID/status. Every number is zero once it is gone. */
record ProcessStatus(String text) {
  static ProcessStatus of(int pid) {
    ProcessStatus status = read(new File("/proc/" + pid));
    if (status.showsMemory()) {
      return status;
    }
    // A first thread that has ended shows none, while the others may go on.
    return Stream.ofNullable(new File("/proc/" + pid + "/task").listFiles())
        .flatMap(Arrays::stream)
        .map(ProcessStatus::read)
        .filter(ProcessStatus::showsMemory)
        .findFirst()
        .orElse(status);
  }

  Footprint footprint() {
    return new Footprint(
        bytes("VmSize"), bytes("VmHWM"), bytes("RssAnon") + bytes("VmSwap") + bytes("VmPTE"));
  }

  /** Whether the process catches the signal, or has asked to ignore it. */
  boolean handles(int signal) {
    long handled =
        Long.parseUnsignedLong(field("SigCgt"), 16) | Long.parseUnsignedLong(field("SigIgn"), 16);
    return (handled >>> (signal - 1) & 1) == 1;
  }

  private static ProcessStatus read(File folder) {
    try (var file = new FileInputStream(new File(folder, "status"))) {
      return new ProcessStatus(new String(file.readAllBytes(), ISO_8859_1));
    } catch (IOException gone) {
      return new ProcessStatus("");
    }
  }

  private boolean showsMemory() {
    return bytes("VmSize") > 0;
  }

  private long bytes(String name) {
    return Long.parseLong(field(name).replace(" kB", "")) * 1024;
  }

  // The process chooses its name, on the first line, but the kernel escapes newlines in it.
  private String field(String name) {
    int line = text.indexOf("\n" + name + ":");
    return line == -1
        ? "0"
        : text.substring(line + name.length() + 2, text.indexOf('\n', line + 1)).strip();
  }
}
