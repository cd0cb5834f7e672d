package dev.sandwall.ruby;

import dev.sandwall.linux.Memory;
import dev.sandwall.linux.Scratch;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The thread that owns one guest, from its boot to its end. bubblewrap dies with the thread that
 * started it, so that cannot be a caller's. A new thread is in the network namespace of the thread
 * that starts it, which is how a networked guest gets there.
 */
final class Keeper {
  private static final int BUFFER_BYTES = 1 << 16;

  private final Jail jail;
  private final ScheduledExecutorService clock;
  private final Thread thread;
  private final CompletableFuture<Void> booted = new CompletableFuture<>();
  private final CompletableFuture<Optional<Run>> assignment = new CompletableFuture<>();
  private @Nullable Guest guest;

  Keeper(Jail jail, ScheduledExecutorService clock, Consumer<Keeper> whenDone) {
    this.jail = jail;
    this.clock = clock;
    this.thread =
        Thread.ofPlatform()
            .name("sandwall-guest")
            .daemon()
            .inheritInheritableThreadLocals(false)
            .unstarted(() -> live(whenDone));
  }

  Thread thread() {
    return thread;
  }

  void assign(Run run) {
    assignment.complete(Optional.of(run));
  }

  /** Ends the guest, whether it waits or runs. */
  void dismiss() {
    assignment.complete(Optional.empty());
    assignment.join().ifPresent(Run::cancel);
  }

  /** Waits until the guest is ready, or has failed to boot. */
  void awaitBoot() {
    booted.join();
  }

  private void live(Consumer<Keeper> whenDone) {
    try (var scratch = new Scratch()) {
      Memory buffer = scratch.allocate(BUFFER_BYTES);
      bootAhead(buffer);
      assignment.join().ifPresent(run -> serve(run, buffer));
    } finally {
      closeGuest();
      whenDone.accept(this);
    }
  }

  private void bootAhead(Memory buffer) {
    try {
      guest = assignment.isDone() ? null : new Guest(jail, buffer);
    } catch (RuntimeException e) {
      // The cause may have passed by the time a script comes. If not, that run reports it.
    } finally {
      booted.complete(null);
    }
  }

  private void serve(Run run, Memory buffer) {
    Result result = Result.withoutRunning(Status.SANDBOX_FAILURE, "the run's thread failed");
    try {
      if (guest == null || !guest.isWaiting()) {
        closeGuest();
        guest = new Guest(jail, buffer);
      }
      result = new Supervisor(guest, run).supervise(clock);
    } catch (RuntimeException e) {
      String message = Objects.requireNonNullElse(e.getMessage(), e.toString());
      result = Result.withoutRunning(Status.SANDBOX_FAILURE, message);
    } finally {
      try {
        closeGuest();
      } finally {
        run.finish(result);
      }
    }
  }

  private void closeGuest() {
    if (guest != null) {
      guest.close();
      guest = null;
    }
  }
}
