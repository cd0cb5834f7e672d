package dev.sandwall.ruby;

import dev.sandwall.linux.child.ProcessRef;
import java.io.OutputStream;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A script on its way. Every method is safe from any thread. */
public final class Run {
  private static final int LAST_SIGNAL = 64;
  // 0, and from signal(7) those that by default are ignored, or stop or continue a process.
  private static final Set<Integer> HARMLESS_SIGNALS = Set.of(0, 17, 18, 19, 20, 21, 22, 23, 28);

  private final Request request;
  private final OutputListener listener;
  private final Input input;
  private final CompletableFuture<Result> result = new CompletableFuture<>();

  private @Nullable Status stopReason;
  private int fatalSignal;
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

  /** Sends the end of the file, as closing {@link #stdin} does. */
  public void endInput() {
    input.close();
  }

  /** Kills the script, unless it has ended. Does not wait. */
  public void cancel() {
    stop(Status.CANCELLED);
  }

  /**
   * Sends the script a signal, by its number. False if the script has not started yet or has ended,
   * or if there is no such signal.
   */
  public synchronized boolean signal(int number) {
    if (process == null
        || meter == null
        || !meter.hasStarted()
        || number < 0
        || number > LAST_SIGNAL) {
      return false;
    }
    if (HARMLESS_SIGNALS.contains(number) || ProcessStatus.of(process.pid()).handles(number)) {
      return process.signal(number);
    }
    // The kernel spares the first process of a pid namespace what any other would die of.
    boolean killed = process.kill();
    if (killed && fatalSignal == 0) {
      fatalSignal = number;
    }
    return killed;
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

  /** The guest's exit code, with the signal that a kill stood in for. */
  synchronized int exitCode(int observed) {
    boolean stoodIn = observed == Verdict.KILLED && stopReason == null && fatalSignal != 0;
    return stoodIn ? 128 + fatalSignal : observed;
  }

  void finish(Result outcome) {
    input.abandon();
    result.complete(outcome);
  }
}
