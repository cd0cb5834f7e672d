package dev.sandwall.playground;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.UnixOperatingSystemMXBean;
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
  // The JVM's jars and selectors, and connections that are being accepted.
  private static final int OWN_DESCRIPTORS = 128;
  // A guest takes 14 while it boots. Each runner has one in the pool, and every second a spare.
  private static final int DESCRIPTORS_PER_RUNNER = 35;
  // As many again may be open only to be refused.
  private static final int DESCRIPTORS_PER_CONNECTION = 2;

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

  /** The most connections that leave the runners their descriptors, under this process's limit. */
  public static int connectionsThatFit(int runners) {
    return connectionsThatFit(runners, descriptorLimit());
  }

  static int connectionsThatFit(int runners, long descriptors) {
    long left = descriptors - descriptorsFor(runners, 0);
    return Math.clamp(left / DESCRIPTORS_PER_CONNECTION, 1, Integer.MAX_VALUE);
  }

  /**
   * Otherwise idle connections could use up the descriptors that scripts need.
   *
   * @throws IllegalStateException if the limit is too low
   */
  void requireDescriptors(long limit) {
    long needed = descriptorsFor(runners, connections);
    if (needed > limit) {
      throw new IllegalStateException(
          ("%d runner(s) and %d connection(s) need %d descriptors, and the limit is %d; raise it with"
                  + " ulimit -n or LimitNOFILE, or lower --runners or --connections")
              .formatted(runners, connections, needed, limit));
    }
  }

  static long descriptorLimit() {
    return ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class)
        .getMaxFileDescriptorCount();
  }

  private static long descriptorsFor(long runners, long connections) {
    return OWN_DESCRIPTORS
        + runners * DESCRIPTORS_PER_RUNNER
        + connections * DESCRIPTORS_PER_CONNECTION;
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
