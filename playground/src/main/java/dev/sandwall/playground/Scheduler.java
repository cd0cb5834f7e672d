package dev.sandwall.playground;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides which requests run, which wait and which are refused.
 *
 * <p>A lone client may fill every runner and the whole queue. It still cannot starve another: spare
 * runners are kept for clients with nothing running, a free runner goes to the client that holds
 * fewest, and in a full queue a lighter client takes the heaviest one's last place.
 */
final class Scheduler {
  private final int runners;
  private final int spare;
  private final int queue;
  private final Map<String, Client> clients = new HashMap<>();
  private int tickets;
  private int running;
  private long clock;
  private boolean draining;

  Scheduler(int runners, int queue) {
    this.runners = runners;
    this.spare = spareFor(runners);
    this.queue = queue;
  }

  static int spareFor(int runners) {
    return Math.ceilDiv(runners, 2);
  }

  /**
   * Takes a place. Do so before reading the request, so that places also bound the memory of slow
   * uploads.
   *
   * @throws Refusal if there is no place for this client
   */
  synchronized Ticket enter(String address) {
    if (draining) {
      throw Refusal.stopping();
    }
    Client known = clients.get(address);
    int held = known == null ? 0 : known.load();
    if (tickets >= runners + queue + (held == 0 ? spare : 0)) {
      Client heaviest =
          clients.values().stream()
              .filter(other -> !other.waiting.isEmpty() && other.load() > held + 1)
              .max(Comparator.comparingInt(Client::load))
              .orElseThrow(() -> held == 0 ? Refusal.busy() : Refusal.tooMany("runs"));
      heaviest.waiting.getLast().refuse(Refusal.tooMany("runs"));
    }
    Client client = clients.computeIfAbsent(address, _ -> new Client(address, clock++));
    var ticket = new Ticket(client);
    client.waiting.add(ticket);
    tickets++;
    return ticket;
  }

  /** Refuses newcomers, and waits until the others are done or the time is up. */
  synchronized void drain(Duration patience) throws InterruptedException {
    draining = true;
    long deadline = System.nanoTime() + patience.toNanos();
    while (tickets > 0 && deadline - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
  }

  /** Refuses newcomers, and those that wait. */
  synchronized void dismiss() {
    draining = true;
    List<Ticket> waiting =
        clients.values().stream().flatMap(client -> client.waiting.stream()).toList();
    waiting.forEach(ticket -> ticket.refuse(Refusal.stopping()));
  }

  synchronized boolean draining() {
    return draining;
  }

  synchronized int running() {
    return running;
  }

  synchronized int waiting() {
    return tickets - running;
  }

  private void dispatch() {
    for (Ticket next = next(); next != null; next = next()) {
      next.client.waiting.remove(next);
      next.client.running++;
      next.client.lastServed = clock++;
      running++;
      next.decision.complete(Optional.empty());
    }
  }

  private @Nullable Ticket next() {
    Ticket best = null;
    for (Client client : clients.values()) {
      boolean hasRoom = running < runners + (client.running == 0 ? spare : 0);
      if (hasRoom && (best == null || client.precedes(best.client))) {
        best = client.waiting.stream().filter(ticket -> ticket.ready).findFirst().orElse(best);
      }
    }
    return best;
  }

  private static final class Client {
    final String address;
    final List<Ticket> waiting = new ArrayList<>();
    int running;
    long lastServed;

    Client(String address, long arrival) {
      this.address = address;
      this.lastServed = arrival;
    }

    int load() {
      return running + waiting.size();
    }

    boolean precedes(Client other) {
      return running != other.running ? running < other.running : lastServed < other.lastServed;
    }
  }

  /** One request's place in the queue, and then its runner, until it is closed. */
  final class Ticket implements AutoCloseable {
    private final Client client;
    private final CompletableFuture<Optional<Refusal>> decision = new CompletableFuture<>();
    private boolean ready;
    private boolean closed;

    private Ticket(Client client) {
      this.client = client;
    }

    /** The request has arrived whole and can run. */
    void ready() {
      synchronized (Scheduler.this) {
        ready = true;
        dispatch();
      }
    }

    /**
     * @throws Refusal if the request has lost its place
     */
    boolean holdsRunner() {
      if (!decision.isDone()) {
        return false;
      }
      Refusal refusal = decision.join().orElse(null);
      if (refusal != null) {
        throw refusal;
      }
      return true;
    }

    /** Told whether the request lost its place. It runs under the lock, and must not block. */
    void onDecision(Consumer<Boolean> listener) {
      var _ = decision.thenAccept(refusal -> listener.accept(refusal.isPresent()));
    }

    private void refuse(Refusal refusal) {
      close();
      decision.complete(Optional.of(refusal));
    }

    @Override
    public void close() {
      synchronized (Scheduler.this) {
        if (closed) {
          return;
        }
        closed = true;
        tickets--;
        if (!client.waiting.remove(this)) {
          client.running--;
          running--;
        }
        if (client.load() == 0) {
          clients.remove(client.address);
        }
        dispatch();
        Scheduler.this.notifyAll();
      }
    }
  }
}
