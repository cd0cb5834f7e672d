package dev.sandwall.firewall.analysis.probe;

import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.net.Ethernet;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Headers;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.linux.socket.PacketSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends packets in a lab whose stacks answer, and sees what comes back, down to its ICMP code. */
public final class Responder implements AutoCloseable {
  private static final int EVERY_INTERFACE = 0;
  private static final int BUFFER_BYTES = 1 << 20;
  // RFC 792, 1812 and 4443, by code.
  private static final List<String> V4_CODES =
      List.of(
          "net-unreachable",
          "host-unreachable",
          "prot-unreachable",
          "port-unreachable",
          "frag-needed",
          "code 5",
          "code 6",
          "code 7",
          "code 8",
          "net-prohibited",
          "host-prohibited",
          "code 11",
          "code 12",
          "admin-prohibited");
  private static final List<String> V6_CODES =
      List.of(
          "no-route",
          "admin-prohibited",
          "code 2",
          "addr-unreachable",
          "port-unreachable",
          "policy-fail",
          "reject-route");

  private record Bench(Lab lab, PacketSocket tap) {}

  private final Supplier<Lab> labs;
  private final Predicate<Rule> keepsState;
  private final List<List<TraceEvent>> paths = new ArrayList<>();
  private @Nullable Bench bench;

  /** A packet that matches a rule which keeps state is its lab's last. */
  public Responder(Supplier<Lab> labs, Predicate<Rule> keepsState) {
    this.labs = labs;
    this.keepsState = keepsState;
  }

  public Response to(Packet packet) {
    Bench open = bench != null ? bench : open();
    open.lab.forgetConnections();
    paths.clear();
    Observation seen = open.lab.send(packet.withAnswer());
    boolean spends =
        paths.stream().flatMap(path -> Traces.rules(path).stream()).anyMatch(keepsState);
    paths.remove(seen.path());
    String error = lastError(open.tap, seen.flow());
    var response =
        new Response(
            switch (requireNonNull(seen.reply())) {
              case NONE -> Response.NONE.outcome();
              case TCP_RESET -> "tcp reset";
              case ICMP_UNREACHABLE -> error;
              case OTHER -> "another packet";
            },
            paths.size() == 1 ? paths.getFirst() : List.of());
    if (spends) {
      close();
    }
    return response;
  }

  @Override
  public void close() {
    Bench open = bench;
    bench = null;
    if (open != null) {
      open.tap.close();
      open.lab.close();
    }
  }

  private Bench open() {
    Lab lab = labs.get();
    try {
      var open =
          new Bench(lab, lab.inside(Topology.FIREWALL, () -> new PacketSocket(EVERY_INTERFACE)));
      bench = open;
      open.tap.listen(BUFFER_BYTES);
      lab.observe(paths::add);
      return open;
    } catch (RuntimeException e) {
      lab.close();
      throw e;
    }
  }

  /** Names the last "destination unreachable" that went to a flow's source. */
  private static String lastError(PacketSocket tap, Flow flow) {
    String name = Protocols.name(flow.v6() ? Protocols.ICMPV6 : Protocols.ICMP);
    List<String> codes = flow.v6() ? V6_CODES : V4_CODES;
    String error = "unreachable";
    for (var frame = tap.receive(); frame != null; frame = tap.receive()) {
      // The frames of a tunnel have no link header.
      for (int start : List.of(0, Ethernet.HEADER_LENGTH)) {
        Headers headers = Headers.decode(frame.bytes(), start);
        if (headers != null
            && headers.isUnreachable()
            && headers.flow().destination().equals(flow.source())) {
          int code = frame.bytes()[start + (flow.v6() ? 40 : 20) + 1] & 0xff;
          error = code < codes.size() ? codes.get(code) : "code " + code;
        }
      }
    }
    return name + " " + error;
  }
}
