package dev.sandwall.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Turns SIGINT, SIGTERM and SIGHUP into an interrupt of the thread that makes this, and holds the
 * JVM's exit until that thread has closed this. The run is then cancelled, reaped and reported.
 */
final class RubyInterruption implements AutoCloseable {
  // The report may be stuck behind a reader that has stopped.
  private static final int PATIENCE_SECONDS = 3;

  private final Thread owner = Thread.currentThread();
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private final Thread hook = new Thread(this::interruptAndWait);

  RubyInterruption() {
    Runtime.getRuntime().addShutdownHook(hook);
  }

  void interruptAndWait() {
    owner.interrupt();
    closed.completeOnTimeout(false, PATIENCE_SECONDS, TimeUnit.SECONDS).join();
  }

  @Override
  public void close() {
    closed.complete(true);
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException exiting) {
      // The hook has run.
    }
  }
}
