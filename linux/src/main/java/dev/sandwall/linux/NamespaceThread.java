package dev.sandwall.linux;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The only kind of thread that enters namespaces. Membership is per thread and may be for good, so
 * a caller's own thread, a pooled one or a virtual one must never do so.
 *
 * <p>Work that already runs on such a thread changes network namespace without a hand-over.
 */
public final class NamespaceThread extends Thread {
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
    var result = new CompletableFuture<T>();
    new NamespaceThread(
            "sandwall-namespace",
            () -> {
              try {
                result.complete(work.get());
              } catch (RuntimeException | Error e) {
                result.completeExceptionally(e);
              }
            })
        .start();
    return result;
  }

  /** Waits for started work, and throws what it threw. */
  public static <T> T join(CompletableFuture<T> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      throw e;
    }
  }

  /** Runs the work on this thread if it is of this kind, and otherwise on a new one. */
  public static <T> T call(Supplier<T> work) {
    return currentThread() instanceof NamespaceThread ? work.get() : callOnce(work);
  }
}
