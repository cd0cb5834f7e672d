package dev.sandwall.linux;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The only kind of thread that enters namespaces. Membership is per thread and may be for good, so
 * a caller's own thread, one of a shared pool or a virtual one must never do so.
 *
 * <p>Work that already runs on such a thread changes network namespace without a hand-over.
 */
public final class NamespaceThread extends Thread {
  private static final String NAME = "sandwall-namespace";

  // On a busy machine a sleeping thread wakes far sooner than a new one starts. A spare keeps its
  // last namespace alive, so it leaves soon.
  private static final Executor SPARES =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          200,
          TimeUnit.MILLISECONDS,
          new SynchronousQueue<>(),
          task -> new NamespaceThread(NAME, task));

  /** The namespace that the innermost running call asked for. */
  @Nullable NetNamespace current;

  public NamespaceThread(String name, Runnable work) {
    super(work, name);
    setDaemon(true);
  }

  /** Runs the work on a new thread that then ends, taking whatever it changed with it. */
  public static <T> T callOnce(Supplier<T> work) {
    return join(start(work));
  }

  /** Like {@link #callOnce}, without waiting. */
  public static <T> CompletableFuture<T> start(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> new NamespaceThread(NAME, task).start());
  }

  /** Waits for started work, and throws what it threw. */
  public static <T> T join(CompletableFuture<T> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      throw e.getCause() instanceof Error error ? error : new AssertionError(e);
    }
  }

  /** Runs work that changes only the network namespace: on this thread, if it is of this kind. */
  public static <T> T call(Supplier<T> work) {
    return currentThread() instanceof NamespaceThread
        ? work.get()
        : join(CompletableFuture.supplyAsync(work, SPARES));
  }
}
