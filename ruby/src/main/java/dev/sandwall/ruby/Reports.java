package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The lines on a guest's report pipe. Up to "started" they come from bubblewrap and the prelude.
 * After it the script can write anything, so a line is then only a claim about the script's own
 * run: it is matched against a fixed pattern, or ignored.
 */
final class Reports {
  private static final int MAX_LINE = 2100;
  private static final Pattern PID = Pattern.compile(" *\"child-pid\": ([0-9]{1,9}),?");
  private static final Pattern USAGE =
      Pattern.compile("usage ([0-9]{1,15}) ([0-9]{1,6}) ([0-9]{1,12})");
  private static final Pattern END = Pattern.compile("end ([a-z_]{1,20}) ([0-9a-f]*)");
  private static final Pattern CONTROL_CHARACTERS = Pattern.compile("\\p{Cc}+");

  /** The highest counts that the guest has seen. */
  record Peaks(long objects, int threads, long memoryBytes) {}

  /** The guest's name for how the script ended, and its words for it, which may be empty. */
  record Ending(Status status, String message) {}

  private final StringBuilder line = new StringBuilder();
  private int pid;
  private boolean ready;
  private volatile boolean started;
  private volatile Peaks peaks = new Peaks(0, 1, 0);
  private volatile boolean reading;
  private @Nullable Ending ending;

  void accept(byte[] bytes) {
    for (byte next : bytes) {
      if (next == '\n') {
        if (line.length() <= MAX_LINE) {
          parse(line.toString());
        }
        line.setLength(0);
      } else if (line.length() <= MAX_LINE) {
        line.append((char) (next & 0xff));
      }
    }
  }

  /** The guest's process id on the host. */
  int pid() {
    return pid;
  }

  boolean isReady() {
    return ready;
  }

  /** Whether the jail was complete, so that the script got to run. */
  boolean hasStarted() {
    return started;
  }

  /** Whether the script, by its own account, is blocked on its input. */
  boolean isReading() {
    return reading;
  }

  Peaks peaks() {
    return peaks;
  }

  @Nullable Ending ending() {
    return ending;
  }

  private void parse(String text) {
    if (started) {
      parseClaim(text);
    } else if (ready) {
      started = text.equals("started");
    } else {
      Matcher child = PID.matcher(text);
      pid = child.matches() ? Integer.parseInt(child.group(1)) : pid;
      ready = pid != 0 && text.equals("ready");
    }
  }

  private void parseClaim(String text) {
    if (text.startsWith("reading ")) {
      reading = text.equals("reading true");
      return;
    }
    Matcher usage = USAGE.matcher(text);
    if (usage.matches()) {
      peaks =
          new Peaks(
              Long.parseLong(usage.group(1)),
              Integer.parseInt(usage.group(2)),
              Long.parseLong(usage.group(3)) * 1024);
      return;
    }
    Matcher end = END.matcher(text);
    if (end.matches() && end.group(2).length() % 2 == 0) {
      String message = new String(HexFormat.of().parseHex(end.group(2)), UTF_8);
      ending =
          new Ending(claimable(end.group(1)), CONTROL_CHARACTERS.matcher(message).replaceAll(" "));
    }
  }

  // Time, output, success and failure of the sandbox are for the host alone to observe.
  private static Status claimable(String label) {
    return switch (label) {
      case "syntax_error" -> Status.SYNTAX_ERROR;
      case "refused" -> Status.REFUSED;
      case "memory_limit" -> Status.MEMORY_LIMIT;
      case "object_limit" -> Status.OBJECT_LIMIT;
      case "thread_limit" -> Status.THREAD_LIMIT;
      default -> Status.ERROR;
    };
  }
}
