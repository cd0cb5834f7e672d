package dev.sandwall.playground;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.Scheduler.Task;
import org.jspecify.annotations.Nullable;

/**
 * The listening socket, with a bound on open connections that no client can use up for the others.
 *
 * <p>At the bound, a newcomer replaces the oldest idle connection of a client that holds more.
 * Failing that it is surplus: kept just long enough to be told so, since closing it at once would
 * show as a reset.
 */
final class Connections extends ServerConnector {
  private static final Duration SURPLUS_LIFETIME = Duration.ofSeconds(3);
  private static final int UNDECIDED = 32;
  private static final int LAST_IDLE_MILLIS = 200;

  private final int limit;
  private final ReadWriteLock accepting = new ReentrantReadWriteLock();
  // Jetty synchronises on the connector itself.
  private final Object lock = new Object();
  private final Map<EndPoint, String> owners = new HashMap<>();
  private final Map<String, Set<EndPoint>> byClient = new HashMap<>();
  private final Set<EndPoint> busy = new HashSet<>();
  private final Map<EndPoint, Surplus> surplus = new HashMap<>();

  private record Surplus(Refusal refusal, Task closing) {}

  Connections(Server server, HttpConfiguration http, int limit) {
    super(server, new HttpConnectionFactory(http));
    this.limit = limit;
    // A flood is accepted faster than it is sorted out here, and would take every descriptor.
    addBean(new NetworkConnectionLimit(2 * limit + UNDECIDED, this));
  }

  /**
   * @throws Refusal if the connection is past the bound
   */
  void admit(EndPoint connection) {
    synchronized (lock) {
      Surplus extra = surplus.get(connection);
      if (extra != null) {
        throw extra.refusal();
      }
    }
  }

  /** A busy connection holds a place with the scheduler, and is never replaced. */
  void setBusy(EndPoint connection, boolean isBusy) {
    synchronized (lock) {
      if (isBusy && owners.containsKey(connection)) {
        busy.add(connection);
      } else {
        busy.remove(connection);
      }
    }
  }

  int count() {
    synchronized (lock) {
      return owners.size();
    }
  }

  /** Jetty's own timeout starts again with each byte, so a slow client would never meet it. */
  Task closeAfter(EndPoint connection, Duration delay) {
    return getScheduler().schedule(connection::close, delay);
  }

  /** Stops accepting, and gives the last responses a moment to leave. */
  void finish(Duration patience) {
    setShutdownIdleTimeout(LAST_IDLE_MILLIS);
    // Shutting down interrupts the acceptors, so they leave first: an interrupted accept loses its
    // new socket in the JDK, and that client would wait for ever.
    close();
    accepting.writeLock().lock();
    try {
      shutdown().copy().completeOnTimeout(null, patience.toMillis(), TimeUnit.MILLISECONDS).join();
    } finally {
      accepting.writeLock().unlock();
    }
  }

  @Override
  public void accept(int acceptor) throws IOException {
    accepting.readLock().lock();
    try {
      super.accept(acceptor);
    } finally {
      accepting.readLock().unlock();
    }
  }

  @Override
  protected void onEndPointOpened(EndPoint connection) {
    super.onEndPointOpened(connection);
    EndPoint loser =
        connection.getRemoteSocketAddress() instanceof InetSocketAddress peer
            ? add(connection, Clients.of(peer.getAddress()))
            : connection;
    if (loser != null) {
      loser.close();
    }
  }

  @Override
  protected void onEndPointClosed(EndPoint connection) {
    remove(connection);
    super.onEndPointClosed(connection);
  }

  /** Returns the connection to close, if there is no room for one more. */
  private @Nullable EndPoint add(EndPoint connection, String client) {
    synchronized (lock) {
      EndPoint replaced = null;
      if (owners.size() >= limit) {
        int held = byClient.getOrDefault(client, Set.of()).size();
        replaced = idleOfClientWithMoreThan(held == 0 ? 0 : held + 1);
        if (replaced == null) {
          if (surplus.size() >= limit) {
            return connection;
          }
          Refusal refusal = held == 0 ? Refusal.busy() : Refusal.tooMany("connections");
          surplus.put(connection, new Surplus(refusal, closeAfter(connection, SURPLUS_LIFETIME)));
          return null;
        }
        remove(replaced);
      }
      owners.put(connection, client);
      byClient.computeIfAbsent(client, _ -> new LinkedHashSet<>()).add(connection);
      return replaced;
    }
  }

  private @Nullable EndPoint idleOfClientWithMoreThan(int count) {
    return byClient.values().stream()
        .filter(held -> held.size() > count && !busy.containsAll(held))
        .max(Comparator.comparingInt(Set::size))
        .flatMap(held -> held.stream().filter(each -> !busy.contains(each)).findFirst())
        .orElse(null);
  }

  private void remove(EndPoint connection) {
    synchronized (lock) {
      busy.remove(connection);
      Surplus extra = surplus.remove(connection);
      if (extra != null) {
        extra.closing().cancel();
      }
      String client = owners.remove(connection);
      if (client != null) {
        byClient.computeIfPresent(
            client, (_, held) -> held.remove(connection) && held.isEmpty() ? null : held);
      }
    }
  }
}
