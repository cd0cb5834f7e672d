package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.net.Datagram;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Headers;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.network.Network;
import dev.sandwall.firewall.oracle.Journey;
import dev.sandwall.firewall.oracle.Judge;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Ruleset;
import dev.sandwall.firewall.traffic.Arrival;
import dev.sandwall.firewall.traffic.Endpoints;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.firewall.traffic.Reply;
import dev.sandwall.linux.FileIdentity;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Sends a sweep's packets in order, a batch behind one canary, and judges each. */
final class SweepRun {
  /** Well under the 1,000 frames that the kernel queues for one processor. */
  private static final int LARGEST_BATCH = 128;

  /** What a run needs of its lab. */
  record Bench(
      Network network, Watch watch, Ruleset ruleset, IntSupplier tags, int framesBetweenReads) {}

  private final Bench bench;
  private final Packet packet;
  private final FileIdentity owner;
  private final boolean watchesWire;
  private final Consumer<Observation> observations;
  private final List<Datagram> batch = new ArrayList<>();
  private @Nullable Endpoints batchEnds;
  private int batchFrames;

  SweepRun(
      Bench bench,
      Packet packet,
      FileIdentity owner,
      boolean watchesWire,
      Consumer<Observation> observations) {
    this.bench = bench;
    this.packet = packet;
    this.owner = owner;
    this.watchesWire = watchesWire;
    this.observations = observations;
  }

  void add(Endpoints ends, Datagram datagram) {
    if (batchEnds == null || !Injector.servesBoth(batchEnds, ends)) {
      flush();
      batchEnds = ends;
    }
    batch.add(datagram);
    // No link cuts a packet into pieces smaller than this in practice.
    batchFrames += 1 + datagram.size() / 512;
    if (watchesWire || batchFrames >= Math.min(LARGEST_BATCH, bench.framesBetweenReads)) {
      flush();
    }
  }

  void flush() {
    Endpoints ends = batchEnds;
    if (ends == null || batch.isEmpty()) {
      return;
    }
    if (watchesWire) {
      bench.watch.listenForArrivals();
    }
    try (var injector = Injector.open(bench.network, ends, packet, owner)) {
      var sent = new ArrayList<Injector.Sent>(batch.size());
      List<Journey> journeys =
          Watch.inOrder(
              () -> {
                for (Datagram datagram : batch) {
                  sent.add(injector.send(datagram, bench.tags.getAsInt()));
                }
                return watchesWire
                    ? bench.watch.settle(injector.path(bench.network))
                    : bench.watch.fence("liveness", injector.path(bench.network));
              });
      judge(ends, injector, sent, journeys);
    }
    batch.clear();
    batchFrames = 0;
  }

  /** Packets enter in the order sent, with answers and programs' traffic between them. */
  private void judge(
      Endpoints ends, Injector injector, List<Injector.Sent> sent, List<Journey> journeys) {
    int next = 0;
    for (Injector.Sent one : sent) {
      var own = new ArrayList<Journey>(one.frames());
      for (int i = next; i < journeys.size() && own.size() < one.frames(); i++) {
        if (injector.isOf(one, journeys.get(i))) {
          own.add(journeys.get(i));
          next = i + 1;
        }
      }
      observations.accept(observe(ends, one, own, journeys));
    }
  }

  private Observation observe(
      Endpoints ends, Injector.Sent sent, List<Journey> own, List<Journey> all) {
    Flow flow = sent.datagram().flow();
    Reply reply = watchesWire ? reply(flow, own, all) : null;
    if (own.isEmpty() && sent.errno() != 0) {
      String cause = Losses.explain(sent.errno(), flow);
      return new Observation(
          ends.sender(), flow, Verdict.LOST, null, List.of(), cause, reply, null);
    }
    Judge.Finding finding = Judge.judge(sent.datagram(), sent.frames(), own, bench.ruleset);
    Journey journey = finding.journey();
    boolean lost = finding.verdict() == Verdict.LOST;
    return new Observation(
        ends.sender(),
        flow,
        finding.verdict(),
        lost ? null : journey.decidedBy(),
        journey.path(),
        lost ? cause(journey) : null,
        reply,
        watchesWire && finding.verdict() == Verdict.ACCEPT ? arrival(journey, flow) : null);
  }

  private String cause(Journey journey) {
    Integer vlan = packet.vlan();
    return vlan != null && vlan != 0 && journey.lastSeen().stage() == Journey.Stage.BEFORE_ROUTING
        ? "the firewall has no interface for VLAN " + vlan
        : Losses.explain(journey, bench.network);
  }

  private @Nullable Arrival arrival(Journey journey, Flow sent) {
    Journey.Sighting pass = journey.pass();
    Arrival arrival = pass == null ? null : bench.watch.arrival(pass);
    return arrival == null ? null : arrival.withProtocol(sent.protocol());
  }

  private static Reply reply(Flow sent, List<Journey> own, List<Journey> all) {
    for (Journey journey : all) {
      Journey.Sighting pass = own.contains(journey) ? null : journey.pass();
      if (pass != null && answers(pass.headers(), sent)) {
        if (pass.headers().isReset()) {
          return Reply.TCP_RESET;
        }
        return pass.headers().isUnreachable() ? Reply.ICMP_UNREACHABLE : Reply.OTHER;
      }
    }
    return Reply.NONE;
  }

  private static boolean answers(Headers headers, Flow sent) {
    Flow flow = headers.flow();
    return flow.destination().equals(sent.source())
        && !headers.isNeighbourDiscovery()
        && (!Protocols.hasPorts(flow.protocol()) || flow.destinationPort() == sent.sourcePort());
  }
}
