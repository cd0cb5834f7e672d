package dev.sandwall.ruby;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * What one run may use. A value out of range throws IllegalArgumentException, with a message fit to
 * show to whoever gave it.
 *
 * @param time wall time, from the moment that a guest gets the script
 * @param memoryBytes address space beyond what the interpreter starts with
 * @param objects new objects that survive a full collection
 * @param threads threads alive at once, the main thread included
 * @param outputBytes stdout and stderr together
 * @param diskBytes scratch files
 */
public record Limits(
    Duration time,
    long memoryBytes,
    long objects,
    int threads,
    long outputBytes,
    long diskBytes,
    Level level) {
  private static final long MIB = 1 << 20;
  private static final long TIB = 1L << 40;

  public static final Limits DEFAULT =
      new Limits(Duration.ofSeconds(5), 512 * MIB, 2_000_000, 16, MIB, 16 * MIB, Level.STANDARD);

  /** The limits as flags and suites name them. */
  public static final List<String> NAMES =
      List.of("time", "memory", "objects", "threads", "output", "disk", "level");

  public Limits {
    Objects.requireNonNull(level, "level");
    require(
        time.compareTo(Duration.ofMillis(1)) >= 0 && time.compareTo(Duration.ofDays(1)) <= 0,
        "the time limit must be between 1 ms and 24 h");
    require(
        memoryBytes >= MIB && memoryBytes <= TIB,
        "the memory limit must be between 1 MiB and 1 TiB");
    require(objects >= 1 && objects <= TIB, "the object limit must be between 1 and 2^40");
    require(threads >= 1 && threads <= 4096, "the thread limit must be between 1 and 4096");
    require(
        outputBytes >= 0 && outputBytes <= 256 * MIB,
        "the output limit must be between 0 and 256 MiB");
    require(diskBytes >= 0 && diskBytes <= TIB, "the disk limit must be between 0 and 1 TiB");
  }

  public Limits withTime(Duration time) {
    return new Limits(time, memoryBytes, objects, threads, outputBytes, diskBytes, level);
  }

  public Limits withMemoryBytes(long memoryBytes) {
    return new Limits(time, memoryBytes, objects, threads, outputBytes, diskBytes, level);
  }

  public Limits withObjects(long objects) {
    return new Limits(time, memoryBytes, objects, threads, outputBytes, diskBytes, level);
  }

  public Limits withThreads(int threads) {
    return new Limits(time, memoryBytes, objects, threads, outputBytes, diskBytes, level);
  }

  public Limits withOutputBytes(long outputBytes) {
    return new Limits(time, memoryBytes, objects, threads, outputBytes, diskBytes, level);
  }

  public Limits withDiskBytes(long diskBytes) {
    return new Limits(time, memoryBytes, objects, threads, outputBytes, diskBytes, level);
  }

  public Limits withLevel(Level level) {
    return new Limits(time, memoryBytes, objects, threads, outputBytes, diskBytes, level);
  }

  /** Sets one of the {@link #NAMES} from text, as in {@code with("memory", "64M")}. */
  public Limits with(String name, String value) {
    return switch (name) {
      case "time" -> withTime(Quantities.parseTime(value));
      case "memory" -> withMemoryBytes(Quantities.parseSize(value));
      case "objects" -> withObjects(Quantities.parseCount(value));
      case "threads" -> withThreads(Math.clamp(Quantities.parseCount(value), 0, Integer.MAX_VALUE));
      case "output" -> withOutputBytes(Quantities.parseSize(value));
      case "disk" -> withDiskBytes(Quantities.parseSize(value));
      case "level" -> withLevel(Level.parse(value));
      default -> throw new IllegalArgumentException("there is no limit named " + name);
    };
  }

  /** The tighter of the two, limit by limit. */
  public Limits atMost(Limits ceiling) {
    return new Limits(
        time.compareTo(ceiling.time) <= 0 ? time : ceiling.time,
        Math.min(memoryBytes, ceiling.memoryBytes),
        Math.min(objects, ceiling.objects),
        Math.min(threads, ceiling.threads),
        Math.min(outputBytes, ceiling.outputBytes),
        Math.min(diskBytes, ceiling.diskBytes),
        ceiling.level == Level.STRICT ? Level.STRICT : level);
  }

  /** The message of a run that passed the limit which the status names. */
  String describe(Status passed) {
    return switch (passed) {
      case TIME_LIMIT -> "the script ran past the time limit of " + Quantities.formatTime(time);
      case MEMORY_LIMIT ->
          "the script needed more than the memory limit of " + Quantities.formatSize(memoryBytes);
      case OBJECT_LIMIT ->
          String.format(Locale.ROOT, "the script passed the limit of %,d live objects", objects);
      case THREAD_LIMIT ->
          "the script passed the limit of " + threads + (threads == 1 ? " thread" : " threads");
      case OUTPUT_LIMIT ->
          "the script wrote more than the output limit of " + Quantities.formatSize(outputBytes);
      default -> throw new IllegalArgumentException(passed + " is not a limit");
    };
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
