package dev.sandwall.linux;

import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Closes descriptors whose release waits for an RCU grace period: packet sockets, and nftables
 * sockets after a deletion. Each wait is about 12 ms of idleness, so they are made to overlap.
 */
public final class BackgroundCloser {
  private static final int MOST_AT_ONCE = 128;

  // A thread keeps alive the namespace that it was started in, so idle ones leave soon.
  private static final Executor THREADS =
      new ThreadPoolExecutor(
          0,
          MOST_AT_ONCE,
          200,
          TimeUnit.MILLISECONDS,
          new SynchronousQueue<>(),
          Thread.ofPlatform().name("sandwall-closer").daemon().stackSize(256 << 10).factory(),
          new ThreadPoolExecutor.CallerRunsPolicy());

  private BackgroundCloser() {}

  public static void close(Descriptor descriptor) {
    int number = descriptor.release();
    if (number != -1) {
      THREADS.execute(new Descriptor(number)::close);
    }
  }
}
