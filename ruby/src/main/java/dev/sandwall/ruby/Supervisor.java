package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.child.Child;
import dev.sandwall.linux.child.Pipe;
import dev.sandwall.linux.child.PollSet;
import dev.sandwall.ruby.OutputListener.Channel;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.LockSupport;

/** Takes one run from its script to its result, moving the streams on the guest's own thread. */
final class Supervisor {
  private static final int STDOUT = 0;
  private static final int STDERR = 1;
  private static final int REPORTS = 2;
  private static final int STDIN = 3;
  private static final int BELL = 4;

  // Past this many reads, a stream of small writes is left to gather between reads.
  private static final int EAGER_READS = 64;
  private static final int SMALL_READ_BYTES = 4096;
  private static final int LARGE_READ_BYTES = 32_768;
  private static final long SHORTEST_PAUSE_NANOS = 20_000;
  private static final long LONGEST_PAUSE_NANOS = 1_000_000;

  private final Guest guest;
  private final Run run;
  private final Limits limits;
  private final Output output;
  private final PollSet pipes = new PollSet(BELL + 1);
  private long reportAllowance;
  private long reads;
  private long pauseNanos = SHORTEST_PAUSE_NANOS;
  private boolean truncated;
  private boolean announcedWait;
  private boolean listenerFailed;

  Supervisor(Guest guest, Run run) {
    this.guest = guest;
    this.run = run;
    this.limits = run.request().limits();
    this.output = new Output(limits.outputBytes(), run.listener());
    // Ample for the prelude, and it keeps a script from using the host's time through this pipe.
    this.reportAllowance = 65_536 + 2 * limits.time().plus(run.request().inputWait()).toMillis();
  }

  Result supervise(ScheduledExecutorService clock) {
    var meter = new Meter(guest, run.request());
    if (!run.attach(guest.process(), meter)) {
      return Result.withoutRunning(Status.CANCELLED, Verdict.CANCELLED);
    }
    try (var watchdog = new Watchdog(run, meter, clock)) {
      watchdog.start();
      send();
      moveStreams();
      Child.Exit exit = guest.awaitExit();
      Usage usage = meter.usage(exit.cpuTime());
      if (!guest.reports().hasStarted() && run.stopReason() == null) {
        throw BootFailure.explain(new String(output.stderr(), UTF_8));
      }
      deliver(true);
      return new Verdict(limits, run.stopReason(), truncated, guest.reports().ending())
          .result(run.exitCode(exit.code()), output, usage);
    }
  }

  private void send() {
    try {
      guest.send(run.request());
    } catch (SyscallException e) {
      // A guest that is stopped while it reads has a result like any other.
      if (e.errno() != Errno.EPIPE) {
        throw e;
      }
    }
  }

  // bubblewrap holds stdout and stderr too, so they end when the guest does, whatever it closes.
  private void moveStreams() {
    try (Pipe bell = Pipe.withNonBlockingWriter()) {
      run.input().onChange(() -> bell.offer(new byte[1]));
      try {
        while (isOpen(guest.stdout()) || isOpen(guest.stderr()) || isOpen(guest.reportPipe())) {
          moveOnce(bell.reader());
        }
      } finally {
        run.input().onChange(null);
      }
    }
  }

  private void moveOnce(Descriptor bell) {
    if (run.input().feed(guest.stdin())) {
      pipes.forWriting(STDIN, guest.stdin().writer());
    } else {
      pipes.clear(STDIN);
    }
    pipes.forReading(STDOUT, guest.stdout());
    pipes.forReading(STDERR, guest.stderr());
    pipes.forReading(REPORTS, guest.reportPipe());
    pipes.forReading(BELL, bell);
    pipes.await(PollSet.FOREVER);

    if (pipes.isReady(BELL)) {
      guest.read(bell);
    }
    if (pipes.isReady(REPORTS)) {
      readReports();
    }
    int moved = pipes.isReady(STDOUT) ? readOutput(Channel.STDOUT, guest.stdout()) : 0;
    moved += pipes.isReady(STDERR) ? readOutput(Channel.STDERR, guest.stderr()) : 0;
    if (guest.reports().hasStarted()) {
      deliver(false);
    }
    letOutputGather(moved);
  }

  // A pause in which the pipe fills holds the script up, so the next one is short again.
  private void letOutputGather(int moved) {
    if (moved >= LARGE_READ_BYTES) {
      pauseNanos = SHORTEST_PAUSE_NANOS;
    } else if (moved > 0 && moved < SMALL_READ_BYTES && ++reads > EAGER_READS) {
      LockSupport.parkNanos(pauseNanos);
      pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
    }
  }

  private int readOutput(Channel channel, Descriptor pipe) {
    byte[] bytes = guest.read(pipe);
    if (!output.keep(channel, bytes)) {
      truncated = true;
      run.stop(Status.OUTPUT_LIMIT);
    }
    return bytes.length;
  }

  private void readReports() {
    byte[] bytes = guest.read(guest.reportPipe());
    guest.reports().accept(bytes);
    Reports.Ending ending = guest.reports().ending();
    if (ending != null && ending.status().isLimit()) {
      run.stop(ending.status());
    }
    reportAllowance -= bytes.length;
    if (reportAllowance < 0) {
      guest.reportPipe().close();
    }
  }

  private void deliver(boolean atEnd) {
    try {
      if (!listenerFailed) {
        output.deliver(atEnd);
        if (announcedWait != guest.reports().isReading()) {
          announcedWait = !announcedWait;
          run.listener().onInputWait(announcedWait);
        }
      }
    } catch (RuntimeException e) {
      listenerFailed = true;
      run.cancel();
    }
  }

  private static boolean isOpen(Descriptor pipe) {
    return pipe.number() != -1;
  }
}
