package dev.sandwall.firewall.network;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.socket.Tun;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Carries packets between the two ends of each tunnel, as a VPN's own program would. */
final class Tunnels implements AutoCloseable {
  /** A poll is not woken by a close, so this is how long a closed lab's thread may linger. */
  private static final Duration LINGER = Duration.ofMillis(50);

  // Ends 2n and 2n + 1 are a pair.
  private final List<Tun> ends = new ArrayList<>();
  private boolean closed;

  /** Makes one end. The next one made is its peer. */
  int addEnd(Node node, String name) {
    try {
      ends.add(node.namespace().call(() -> new Tun(name)));
    } catch (SyscallException e) {
      if (e.errno() == Errno.EMFILE || e.errno() == Errno.ENFILE) {
        throw e;
      }
      throw new SandwallException(
          Problem.Kind.SETUP,
          "cannot make the tunnel " + name + ": " + e.getMessage(),
          "/dev/net/tun must exist, with mode 0666 as distributions give it");
    }
    return node.links.indexOf(name);
  }

  /** Starts to carry what programs send between steps. */
  void start() {
    if (ends.isEmpty()) {
      return;
    }
    List<Descriptor> descriptors = ends.stream().map(Tun::descriptor).toList();
    Thread.ofPlatform()
        .name("sandwall-tunnels")
        .daemon()
        .start(
            () -> {
              while (carryUnlessClosed()) {
                Descriptor.awaitReadable(descriptors, LINGER);
              }
            });
  }

  /** Carries all that waits, and all that it causes. */
  synchronized void carry() {
    boolean any = !closed;
    while (any) {
      any = false;
      for (int i = 0; i < ends.size(); i++) {
        any |= ends.get(i).carryTo(ends.get(i ^ 1));
      }
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    ends.forEach(Tun::close);
  }

  private synchronized boolean carryUnlessClosed() {
    carry();
    return !closed;
  }
}
