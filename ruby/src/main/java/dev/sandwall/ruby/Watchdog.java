package dev.sandwall.ruby;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.jspecify.annotations.Nullable;

/** Keeps a run's time and samples its memory, on a thread that no listener can hold up. */
final class Watchdog implements AutoCloseable {
  private static final long SAMPLE_NANOS = Duration.ofMillis(50).toNanos();

  private final Run run;
  private final Meter meter;
  private final ScheduledExecutorService clock;
  private @Nullable Future<?> nextRound;

  Watchdog(Run run, Meter meter, ScheduledExecutorService clock) {
    this.run = run;
    this.meter = meter;
    this.clock = clock;
  }

  synchronized void start() {
    nextRound =
        clock.schedule(this::patrol, Math.min(meter.nanosLeft(), SAMPLE_NANOS), NANOSECONDS);
  }

  @Override
  public synchronized void close() {
    if (nextRound != null) {
      nextRound.cancel(false);
      nextRound = null;
    }
  }

  private synchronized void patrol() {
    if (nextRound == null) {
      return;
    }
    try {
      meter.sampleInputWait(run.input().isOpenAndEmpty());
      if (!meter.sampleMemory()) {
        run.stop(Status.MEMORY_LIMIT);
      } else if (meter.nanosLeft() <= 0) {
        run.stop(Status.TIME_LIMIT);
      } else {
        start();
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      // No script runs unwatched.
      run.stop(Status.SANDBOX_FAILURE);
    }
  }
}
