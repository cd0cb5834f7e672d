package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;

/**
 * A process's memory in bytes, as the kernel accounts it.
 *
 * @param owned anonymous pages, in memory or swapped out, and the page tables that map them
 */
record Footprint(long addressSpace, long peakResident, long owned) {
  /** All zero if the process is gone. */
  static Footprint of(int pid) {
    try (var file = new FileInputStream("/proc/" + pid + "/status")) {
      String status = new String(file.readAllBytes(), ISO_8859_1);
      return new Footprint(
          field(status, "VmSize"),
          field(status, "VmHWM"),
          field(status, "RssAnon") + field(status, "VmSwap") + field(status, "VmPTE"));
    } catch (IOException gone) {
      return new Footprint(0, 0, 0);
    }
  }

  // The process chooses its name, on the first line, but the kernel escapes newlines in it.
  private static long field(String status, String name) {
    int line = status.indexOf("\n" + name + ":");
    if (line == -1) {
      return 0;
    }
    String kibibytes = status.substring(line + name.length() + 2, status.indexOf(" kB", line));
    return Long.parseLong(kibibytes.strip()) * 1024;
  }
}
