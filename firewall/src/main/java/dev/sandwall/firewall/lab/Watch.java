package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Ethernet;
import dev.sandwall.firewall.net.Headers;
import dev.sandwall.firewall.network.Network;
import dev.sandwall.firewall.network.Segment;
import dev.sandwall.firewall.network.Wire;
import dev.sandwall.firewall.oracle.Journey;
import dev.sandwall.firewall.oracle.Oracle;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Arrival;
import dev.sandwall.linux.CpuPin;
import dev.sandwall.linux.NamespaceThread;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds out, with no timer, when all that was sent has run its course, and what that was. */
final class Watch {
  /** The most queues between two sightings: out through a switch to a host, and back. */
  private static final int SILENT_HOPS = 4;

  /** A program that never stops sending must not keep a step from ending. */
  private static final int MOST_ROUNDS = 64;

  private static final int JOURNEYS_HELD = 4096;

  /** How often traces are read while others send. The end of their work ends the wait at once. */
  private static final int READ_INTERVAL_MILLIS = 1;

  private final Network network;
  private final Oracle oracle;
  private final Deadline deadline;
  private final List<Consumer<List<Journey>>> listeners = new ArrayList<>();

  Watch(Network network, Oracle oracle, Deadline deadline) {
    this.network = network;
    this.oracle = oracle;
    this.deadline = deadline;
  }

  /** Runs work that sends and then fences. On one processor, no canary overtakes a packet. */
  static <T> T inOrder(Supplier<T> work) {
    if (Thread.currentThread().isVirtual()) {
      // It may change carriers meanwhile, and would leave the first one pinned.
      return NamespaceThread.call(() -> inOrder(work));
    }
    try (var _ = new CpuPin()) {
      return work.get();
    }
  }

  /** The listener gets every journey from now on. */
  void addListener(Consumer<List<Journey>> listener) {
    listeners.add(listener);
  }

  void removeListener(Consumer<List<Journey>> listener) {
    listeners.remove(listener);
  }

  /** The whole journeys of the packets sent so far, though not of all their answers. */
  List<Journey> fence(String role, Wire path) {
    deadline.check();
    network.carryTunnels();
    oracle.fence(role, path::signal);
    return take();
  }

  /** The journeys of the packets sent so far, and of all that they set off. */
  List<Journey> settle(Wire path) {
    deadline.check();
    int needed = network.isAwake() ? SILENT_HOPS : 1;
    int quiet = 0;
    for (int round = 0; quiet < needed && round < MOST_ROUNDS; round++) {
      network.carryTunnels();
      quiet = oracle.fence("liveness", path::signal) ? 0 : quiet + 1;
    }
    return take();
  }

  List<Journey> settle() {
    return settle(network.anyWire());
  }

  /** Waits until the firewall sees a packet; false if none comes in time. */
  boolean awaitTraffic(Duration limit) {
    return limit.isPositive() && oracle.awaitTrace(limit);
  }

  /** Keeps reading traces until the work has ended, or a condition holds. */
  void until(CompletableFuture<?> end, BooleanSupplier enough) {
    var ended = new CountDownLatch(1);
    var _ = end.whenComplete((_, _) -> ended.countDown());
    try {
      do {
        deadline.check();
        while (oracle.readAhead() && oracle.journeyCount() < JOURNEYS_HELD) {
          deadline.check();
        }
        if (oracle.journeyCount() >= JOURNEYS_HELD) {
          take();
        }
      } while (!enough.getAsBoolean() && !ended.await(READ_INTERVAL_MILLIS, TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SandwallException(Problem.Kind.TIMEOUT, "interrupted while a program ran", null);
    }
    inOrder(this::settle);
  }

  /** Starts to keep the frames that reach hosts. */
  void listenForArrivals() {
    for (Segment segment : network.segments()) {
      if (segment.isUp() && !segment.members().isEmpty()) {
        segment.wire().listen();
      }
    }
  }

  /** Where a packet that passed its last hook landed, if it did. */
  @Nullable Arrival arrival(Journey.Sighting pass) {
    if (pass.interfaceIndex() == 0) {
      return new Arrival(Topology.FIREWALL, pass.headers().flow());
    }
    var arrivals = new ArrayList<Arrival>();
    for (Segment segment : network.segments()) {
      if (segment.port().index() == pass.interfaceIndex() && !segment.members().isEmpty()) {
        segment
            .wire()
            .drain(
                frame -> {
                  Headers seen = Headers.decode(frame.bytes(), linkHeaderLength(segment));
                  Segment.Member receiver = segment.receiverOf(frame);
                  if (seen != null && receiver != null && seen.isSamePacket(pass.headers())) {
                    arrivals.add(new Arrival(receiver.host().name(), seen.flow()));
                  }
                });
      }
    }
    return arrivals.isEmpty() ? null : arrivals.getFirst();
  }

  static int linkHeaderLength(Segment segment) {
    return segment.isTunnel() ? 0 : Ethernet.HEADER_LENGTH;
  }

  private List<Journey> take() {
    List<Journey> journeys = oracle.takeJourneys();
    for (Consumer<List<Journey>> listener : listeners) {
      listener.accept(journeys);
    }
    return journeys;
  }
}
