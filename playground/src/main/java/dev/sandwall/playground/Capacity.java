package dev.sandwall.playground;

import com.sun.management.OperatingSystemMXBean;
import dev.sandwall.ruby.Limits;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/**
 * How much the playground takes on. A value out of range throws IllegalArgumentException.
 *
 * @param runners scripts at once; half as many again are kept for clients with nothing running
 * @param queue requests that may wait for a runner
 * @param queueTime how long each may wait
 * @param connections open connections
 * @param bodyBytes the size of a request, and of all input to an interactive run
 * @param inputWait how long a run from the page may wait for input, on top of its time limit
 */
public record Capacity(
    int runners,
    int queue,
    Duration queueTime,
    int connections,
    long bodyBytes,
    Duration inputWait) {
  public Capacity {
    require(runners >= 1 && runners <= 512, "the number of runners must be between 1 and 512");
    require(queue >= 0 && queue <= 10_000, "the queue's length must be between 0 and 10,000");
    require(isAtMostAnHour(queueTime), "the queue time must be at most 1 h");
    require(
        connections >= 1 && connections <= 100_000,
        "the number of connections must be between 1 and 100,000");
    require(
        bodyBytes >= 1024 && bodyBytes <= 16 << 20,
        "the body size must be between 1 KiB and 16 MiB");
    require(isAtMostAnHour(inputWait), "the input wait must be at most 1 h");
  }

  /** What suits this machine, or this container. */
  public static int defaultRunners(Limits limits) {
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return defaultRunners(limits, Runtime.getRuntime().availableProcessors(), memory);
  }

  /**
   * Scripts often sleep or wait, so a core can carry four. With the spare runners, all at their
   * limits, they must still fit in three quarters of the memory.
   */
  static int defaultRunners(Limits limits, int cores, long memory) {
    long fitting = memory / 4 * 3 / (limits.memoryBytes() + limits.diskBytes());
    return Math.clamp(Math.min(4L * cores, fitting * 2 / 3), 1, 512);
  }

  private static boolean isAtMostAnHour(Duration time) {
    return !time.isNegative() && time.compareTo(Duration.ofHours(1)) <= 0;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
