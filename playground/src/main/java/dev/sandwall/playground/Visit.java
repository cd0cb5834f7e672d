package dev.sandwall.playground;

import dev.sandwall.ruby.OutputListener;
import dev.sandwall.ruby.Request;
import dev.sandwall.ruby.Result;
import dev.sandwall.ruby.Run;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.util.thread.Scheduler.Task;
import org.jspecify.annotations.Nullable;

/**
 * One client's stay for one run, over HTTP or a WebSocket: its place in the queue, then its runner.
 * Every step has a deadline, so that a slow client holds neither for long.
 */
final class Visit implements AutoCloseable {
  /** For sending a request, and for taking a result. */
  private static final Duration TRANSFER_TIME = Duration.ofSeconds(20);

  private static final Duration DISPLACED_TIME = Duration.ofSeconds(3);
  private static final int TICK_MILLIS = 50;

  /** The client's side. A method throws IOException when it finds that the client has left. */
  interface Visitor {
    /** Called at each tick in the queue. */
    void whileQueued() throws IOException;

    void started(Run run) throws IOException;

    /** Called at each tick of the run, and after {@link #wake}. */
    void whileRunning(Run run) throws IOException;
  }

  private final Services services;
  private final EndPoint connection;
  private final Scheduler.Ticket ticket;
  private final Semaphore news = new Semaphore(0);
  private @Nullable Task deadline;
  private boolean closed;

  /**
   * @throws Refusal if there is no place for the client
   */
  Visit(Services services, EndPoint connection, String client) {
    this.services = services;
    this.connection = connection;
    this.ticket = services.scheduler().enter(client);
    services.connections().setBusy(connection, true);
    hangUpAfter(TRANSFER_TIME);
    ticket.onDecision(this::decided);
  }

  /**
   * Waits for a runner and runs the script. If the client leaves, the script is killed.
   *
   * @throws Refusal if no runner came in time
   */
  Result run(Request request, OutputListener listener, Visitor visitor) throws IOException {
    hangUpAfter(
        TRANSFER_TIME
            .plus(services.capacity().queueTime())
            .plus(request.limits().time())
            .plus(request.inputWait()));
    services.heap().trim();
    long queuedNanos = awaitTurn(visitor);
    Run run = services.runners().start(request, listener);
    CompletableFuture<Result> ended =
        run.result().whenComplete((result, _) -> conclude(result, queuedNanos));
    var _ = ended.thenRun(this::wake);
    try {
      visitor.started(run);
      for (tick(); !ended.isDone(); tick()) {
        visitor.whileRunning(run);
      }
    } finally {
      // The runner is not free until its guest is dead.
      if (!ended.isDone()) {
        run.cancel();
        ended.join();
      }
    }
    return ended.join();
  }

  /** Throws a {@link Refusal} if the place has gone to a lighter client. */
  void requirePlace() {
    var _ = ticket.holdsRunner();
  }

  /** Ends the current tick early. Safe from any thread. */
  void wake() {
    news.release();
  }

  /** Waits a moment, or until {@link #wake}. */
  void tick() throws InterruptedIOException {
    try {
      if (news.tryAcquire(TICK_MILLIS, TimeUnit.MILLISECONDS)) {
        news.drainPermits();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the server is stopping");
    }
  }

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      if (deadline != null) {
        deadline.cancel();
      }
    }
    services.connections().setBusy(connection, false);
    ticket.close();
    services.heap().trim();
  }

  private long awaitTurn(Visitor visitor) throws IOException {
    long start = System.nanoTime();
    ticket.ready();
    while (!ticket.holdsRunner()) {
      if (System.nanoTime() - start >= services.capacity().queueTime().toNanos()) {
        throw Refusal.busy();
      }
      visitor.whileQueued();
      tick();
    }
    return System.nanoTime() - start;
  }

  private void decided(boolean displaced) {
    if (displaced) {
      // It may be stuck in an upload, whose memory no longer has a place.
      hangUpAfter(DISPLACED_TIME);
    }
    wake();
  }

  private void conclude(Result result, long queuedNanos) {
    services.metrics().ran(result, queuedNanos);
    services.runners().observe(result);
    hangUpAfter(TRANSFER_TIME);
  }

  private synchronized void hangUpAfter(Duration delay) {
    if (deadline != null) {
      deadline.cancel();
    }
    if (!closed) {
      deadline = services.connections().closeAfter(connection, delay);
    }
  }
}
