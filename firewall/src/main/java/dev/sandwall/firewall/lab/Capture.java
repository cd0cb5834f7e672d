package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Datagram;
import dev.sandwall.firewall.net.Ethernet;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Headers;
import dev.sandwall.firewall.net.Mac;
import dev.sandwall.firewall.network.Network;
import dev.sandwall.firewall.network.Segment;
import dev.sandwall.firewall.oracle.Journey;
import dev.sandwall.firewall.oracle.Oracle;
import dev.sandwall.firewall.traffic.CaptureFilter;
import dev.sandwall.firewall.traffic.CaptureReport;
import dev.sandwall.firewall.traffic.TracedPacket;
import dev.sandwall.linux.pcap.PcapFilter;
import dev.sandwall.linux.socket.PacketSocket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Watches what leaves the firewall by one interface. It is listening from the moment that it
 * exists, and proves at both ends, with a marker frame, that it could see.
 */
public final class Capture implements AutoCloseable {
  private static final int LEAKS_KEPT = 1000;

  private final Segment segment;
  private final Watch watch;
  private final PcapFilter filter;
  private final Tap tap;
  private final Consumer<List<Journey>> listener = this::note;
  private final List<TracedPacket> leaks = new ArrayList<>();
  // Packets that the rules let out here, but that wait for a neighbour.
  private final Map<Flow, Journey> waiting = new LinkedHashMap<>();
  private byte[] marker = {};
  private int markersSeen;
  private long frames;
  private boolean sawTraffic;
  private boolean discoveryDropped;
  private boolean closed;

  Capture(Network network, Segment segment, Watch watch, CaptureFilter wanted, int bufferBytes) {
    this.segment = segment;
    this.watch = watch;
    filter = wanted.compile(!segment.isTunnel());
    Watch.inOrder(watch::settle);
    tap = new Tap(network, segment, filter.outgoingOr(Ethernet.EXPERIMENT), bufferBytes);
    watch.addListener(listener);
    try {
      mark(1, "start");
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /**
   * Reads all that has left, and ends the capture.
   *
   * @throws SandwallException if nothing was seen to leave, but that proves nothing
   */
  public CaptureReport stop() {
    if (closed) {
      throw new IllegalStateException("the capture has ended");
    }
    try (var _ = this) {
      return SandwallException.explaining(this::finish);
    }
  }

  @Override
  public void close() {
    closed = true;
    watch.removeListener(listener);
    tap.close();
  }

  private CaptureReport finish() {
    Watch.inOrder(watch::settle);
    String name = segment.port().name();
    if (frames == 0) {
      mark(2, "end");
    }
    if (frames == 0 && tap.dropped() > 0) {
      throw incomplete("the kernel dropped " + tap.dropped() + " frame(s) of it");
    }
    if (frames == 0 && !sawTraffic) {
      throw new SandwallException(
          Problem.Kind.ORACLE,
          "nothing was sent that met the rules, so that nothing left by "
              + name
              + " proves nothing",
          "send something while capturing, and check that the sender has a route");
    }
    if (frames == 0 && !discoveryDropped && !waiting.isEmpty()) {
      Journey held = waiting.values().iterator().next();
      throw new SandwallException(
          Problem.Kind.ORACLE,
          "the rules let " + held.first() + " out by " + name + ", but no neighbour there took it",
          "it would leak in a real network; add the host or gateway that it is sent to");
    }
    return new CaptureReport(name, frames, leaks);
  }

  // The marker comes in from the far end: an outgoing one would meet the user's egress chains.
  private void mark(int number, String which) {
    if (!segment.isUp() || tap.wasInterrupted()) {
      throw incomplete("the link was down");
    }
    marker = Oracle.marker(number);
    Watch.inOrder(
        () -> {
          segment.wire().signal(marker);
          return watch.fence("liveness", segment.wire());
        });
    if (markersSeen != number) {
      throw incomplete("its " + which + " marker was never seen");
    }
  }

  private void note(List<Journey> journeys) {
    var left = new ArrayList<Journey>();
    for (Journey journey : journeys) {
      boolean discovery = journey.first().isNeighbourDiscovery();
      sawTraffic |= !discovery;
      discoveryDropped |= discovery && journey.drop() != null;
      Journey.Sighting pass = journey.pass();
      Journey.LastSeen last = journey.lastSeen();
      if (pass != null && pass.interfaceIndex() == segment.port().index()) {
        left.add(journey);
        waiting.remove(pass.headers().flow());
      } else if (last.stage() == Journey.Stage.BEFORE_THE_WIRE
          && last.outputIndex() == segment.port().index()
          && waiting.size() < LEAKS_KEPT
          && wouldMatch(last.headers())) {
        waiting.putIfAbsent(last.headers().flow(), journey);
      }
    }
    tap.drain(frame -> note(frame, left));
  }

  private void note(PacketSocket.Frame frame, List<Journey> left) {
    int offset = Watch.linkHeaderLength(segment);
    byte[] bytes = frame.bytes();
    if (!frame.outgoing()) {
      if (Arrays.equals(bytes, offset, bytes.length, marker, 0, marker.length)) {
        markersSeen++;
      }
    } else if (++frames <= LEAKS_KEPT) {
      Headers headers = Headers.decode(bytes, offset);
      Journey journey = headers == null ? null : journeyOf(headers, left);
      String what =
          headers != null
              ? headers.toString()
              : "a frame of EtherType 0x%04x, %d bytes".formatted(frame.etherType(), bytes.length);
      leaks.add(
          journey == null
              ? new TracedPacket(what, null, List.of())
              : new TracedPacket(what, journey.decidedBy(), journey.path()));
    }
  }

  private static @Nullable Journey journeyOf(Headers headers, List<Journey> left) {
    for (Journey journey : left) {
      Journey.Sighting pass = journey.pass();
      if (pass != null && pass.headers().isSamePacket(headers)) {
        return journey;
      }
    }
    return null;
  }

  /** Whether the filter takes a frame with these headers. */
  private boolean wouldMatch(Headers headers) {
    Flow flow = headers.flow();
    Mac mac = segment.port().mac();
    byte[] linkHeader =
        segment.isTunnel() ? new byte[0] : Ethernet.header(mac, mac, null, Ethernet.typeOf(flow));
    return filter.matches(Datagram.resembling(headers).frames(linkHeader, 65535, 0).getFirst());
  }

  private SandwallException incomplete(String why) {
    return SandwallException.oracle(
        "the capture on " + segment.port().name() + " cannot be shown complete: " + why);
  }
}
