package dev.sandwall.playground;

import dev.sandwall.ruby.Limits;
import dev.sandwall.ruby.OutputListener;
import dev.sandwall.ruby.Request;
import dev.sandwall.ruby.Result;
import dev.sandwall.ruby.Run;
import dev.sandwall.ruby.Sandbox;
import dev.sandwall.ruby.Status;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The sandbox, which opens only after the server has started, and whether it works. */
final class Runners implements AutoCloseable {
  private final CompletableFuture<Sandbox> sandbox = new CompletableFuture<>();
  private final Request probe;
  private volatile boolean provenToWork;

  Runners(Limits limits) {
    // The operator's limits may be too tight for a probe on a busy machine.
    Limits ample = Limits.DEFAULT.withTime(Duration.ofMinutes(1)).withLevel(limits.level());
    probe = Request.of("print 6 * 7").withLimits(ample);
  }

  void open(Sandbox opened) {
    sandbox.complete(opened);
  }

  String rubyVersion() {
    return sandbox.join().rubyVersion();
  }

  Run start(Request request, OutputListener listener) {
    return sandbox.join().start(request, listener);
  }

  /** A failure of the sandbox puts it in doubt, until a probe succeeds. */
  void observe(Result result) {
    if (result.status() == Status.SANDBOX_FAILURE) {
      provenToWork = false;
    }
  }

  /** Why scripts cannot run, or null if they can. One probe runs at a time. */
  synchronized @Nullable String fault() {
    if (provenToWork) {
      return null;
    }
    Result result = sandbox.join().run(probe);
    provenToWork = result.status() == Status.OK && result.stdout().equals("42");
    return provenToWork ? null : "the sandbox does not work: " + result.message();
  }

  @Override
  public void close() {
    if (sandbox.isDone()) {
      sandbox.join().close();
    }
  }
}
