package dev.sandwall.ruby;

import dev.sandwall.linux.child.ProcessRef;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A script on its way. Every method is safe from any thread. */
public final class Run {
  private final Request request;
  private final OutputListener listener;
  private final Input input;
  private final CompletableFuture<Result> result = new CompletableFuture<>();

  private @Nullable Status stopReason;
  private @Nullable ProcessRef process;
  private volatile @Nullable Meter meter;

  Run(Request request, OutputListener listener) {
    this.request = request;
    this.listener = listener;
    this.input = new Input(request.stdin());
  }

  /**
   * The script's standard input, which follows the request's. Close it to send the end of the file.
   * A write blocks only while more than 1 MiB waits unread, and throws IOException once the stream
   * is closed or the run has ended.
   */
  public OutputStream stdin() {
    return input;
  }

  /** Kills the script, unless it has ended. Does not wait. */
  public void cancel() {
    stop(Status.CANCELLED);
  }

  /**
   * Sends the script a signal, by its number. One that Ruby does not handle has no effect, but for
   * SIGKILL and SIGSTOP. False if the script has not started yet, or has ended.
   */
  public synchronized boolean signal(int number) {
    return process != null && meter != null && meter.hasStarted() && process.signal(number);
  }

  /** The usage so far. Memory, objects and threads are about a tenth of a second old. */
  public Usage usage() {
    Meter current = meter;
    if (result.isDone()) {
      return result.join().usage();
    }
    return current == null ? Usage.NONE : current.soFar();
  }

  /** Completes, never exceptionally, once the guest is dead and all of its output is delivered. */
  public CompletableFuture<Result> result() {
    return result.copy();
  }

  /** Waits for the result. An interrupt cancels the run, and the thread stays interrupted. */
  public Result await() {
    try {
      return result.get();
    } catch (InterruptedException e) {
      cancel();
      Thread.currentThread().interrupt();
      return result.join();
    } catch (ExecutionException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  Request request() {
    return request;
  }

  OutputListener listener() {
    return listener;
  }

  Input input() {
    return input;
  }

  /** False if the run was stopped before it had a process. */
  synchronized boolean attach(ProcessRef process, Meter meter) {
    this.process = process;
    this.meter = meter;
    return stopReason == null;
  }

  /** Kills the guest. The first reason given stands. */
  synchronized void stop(Status reason) {
    if (stopReason == null) {
      stopReason = reason;
    }
    if (process != null) {
      process.kill();
    }
  }

  synchronized @Nullable Status stopReason() {
    return stopReason;
  }

  void finish(Result outcome) {
    input.abandon();
    result.complete(outcome);
  }
}
