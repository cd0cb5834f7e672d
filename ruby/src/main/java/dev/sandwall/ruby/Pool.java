package dev.sandwall.ruby;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** Every live guest of a sandbox, and among them those that were started ahead. */
final class Pool implements AutoCloseable {
  private static final Duration CLOSE_LIMIT = Duration.ofSeconds(30);

  private final Jail jail;
  private final int size;
  private final ScheduledThreadPoolExecutor clock =
      new ScheduledThreadPoolExecutor(
          1, Thread.ofPlatform().name("sandwall-watchdog").daemon().factory());
  private final Deque<Keeper> spare = new ArrayDeque<>();
  private final Set<Keeper> all = new HashSet<>();
  private boolean closed;

  Pool(Jail jail, int size) {
    this.jail = jail;
    this.size = size;
    clock.setRemoveOnCancelPolicy(true);
    // Started later by a networked run, the thread would keep that run's namespace alive.
    clock.prestartCoreThread();
    refill();
  }

  synchronized void assign(Run run) {
    if (closed) {
      run.finish(Result.withoutRunning(Status.SANDBOX_FAILURE, "the sandbox is closed"));
      return;
    }
    Keeper keeper = spare.poll();
    if (keeper == null) {
      keeper = new Keeper(jail, clock, this::retire);
      keeper.assign(run);
      start(keeper);
    } else {
      keeper.assign(run);
    }
    // A boot would slow a short run down, so while spares last it waits for that run's end.
    if (spare.size() < size / 2) {
      refill();
    }
  }

  void awaitReady() {
    List<Keeper> booting;
    synchronized (this) {
      refill();
      booting = List.copyOf(spare);
    }
    booting.forEach(Keeper::awaitBoot);
  }

  @Override
  public void close() {
    List<Keeper> keepers;
    synchronized (this) {
      closed = true;
      spare.clear();
      keepers = List.copyOf(all);
      stopClockIfIdle();
    }
    keepers.forEach(Keeper::dismiss);
    long deadline = System.nanoTime() + CLOSE_LIMIT.toNanos();
    try {
      for (Keeper keeper : keepers) {
        if (!keeper.thread().equals(Thread.currentThread())) {
          keeper.thread().join(Duration.ofNanos(deadline - System.nanoTime()));
        }
      }
    } catch (InterruptedException e) {
      // Every guest has had its kill.
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void retire(Keeper keeper) {
    all.remove(keeper);
    refill();
    stopClockIfIdle();
  }

  private synchronized void refill() {
    while (!closed && spare.size() < size) {
      var keeper = new Keeper(jail, clock, this::retire);
      start(keeper);
      spare.add(keeper);
    }
  }

  private void start(Keeper keeper) {
    keeper.thread().start();
    all.add(keeper);
  }

  private void stopClockIfIdle() {
    if (closed && all.isEmpty()) {
      clock.shutdown();
    }
  }
}
