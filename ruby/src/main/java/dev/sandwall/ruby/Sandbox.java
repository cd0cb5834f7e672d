package dev.sandwall.ruby;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Runs untrusted Ruby, each script in a jailed process of its own that is never used again.
 *
 * {@snippet :
 * try (var sandbox = Sandbox.builder().pool(4).build()) {
 *   Result result = sandbox.run(Request.of("puts gets.upcase").withStdin("hello\n"));
 * }
 * }
 *
 * <p>Safe from many threads. It starts as many runs at once as it is asked to: a server puts its
 * own queue in front. If the JVM dies, its guests die.
 */
public final class Sandbox implements AutoCloseable {
  private final String rubyVersion;
  private final Pool pool;

  private Sandbox(Jail jail, int poolSize) {
    this.rubyVersion = jail.rubyVersion();
    this.pool = new Pool(jail, poolSize);
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Such as {@code 3.1.2}. */
  public String rubyVersion() {
    return rubyVersion;
  }

  /** Runs a script to its end, with the request's stdin and no more. */
  public Result run(Request request) {
    var run = new Run(request, OutputListener.NONE);
    run.endInput();
    pool.assign(run);
    return run.await();
  }

  /**
   * Starts a script and returns at once. Its stdin stays open until {@link Run#stdin} is closed.
   */
  public Run start(Request request, OutputListener listener) {
    var run = new Run(request, listener);
    pool.assign(run);
    return run;
  }

  /** Waits until the pool is full of guests that have finished booting. */
  public void awaitReady() {
    pool.awaitReady();
  }

  /** Cancels every run and waits for the guests to be gone. Later runs are sandbox failures. */
  @Override
  public void close() {
    pool.close();
  }

  /** The choices that hold for every run of a sandbox. Limits belong to each {@link Request}. */
  public static final class Builder {
    private static final int MAX_POOL = 1024;

    private @Nullable Path ruby;
    private int pool;
    private boolean networked;
    private boolean guarded = true;

    private Builder() {}

    /** The interpreter to use; null, the default, means {@code ruby} on PATH. */
    public Builder ruby(@Nullable Path ruby) {
      this.ruby = ruby;
      return this;
    }

    /** How many guests to keep booted and waiting; none by default. Each serves any limits. */
    public Builder pool(int size) {
      if (size < 0 || size > MAX_POOL) {
        throw new IllegalArgumentException("the pool's size must be between 0 and " + MAX_POOL);
      }
      this.pool = size;
      return this;
    }

    /**
     * Gives scripts TCP and UDP in the network namespace of the platform thread that starts each
     * run. They reach whatever that thread can, so use it from inside a namespace made for them.
     */
    public Builder shareCallersNetwork() {
      this.networked = true;
      return this;
    }

    /** Leaves the prelude's refusals and watchdog out, to show what the kernel holds alone. */
    Builder unguarded() {
      this.guarded = false;
      return this;
    }

    /**
     * Finds the parts and starts the pool. Whether the kernel allows a jail shows at the first run.
     *
     * @throws SandboxException if Ruby, bubblewrap or libseccomp is missing or unfit
     */
    public Sandbox build() {
      if (networked && pool > 0) {
        throw new IllegalStateException("a guest started ahead cannot be on its caller's network");
      }
      return new Sandbox(new Jail(new Jail.Profile(ruby, networked, guarded)), pool);
    }
  }
}
