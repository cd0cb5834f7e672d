package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;

import dev.sandwall.firewall.analysis.model.PacketClass;
import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.analysis.model.Wiring;
import dev.sandwall.firewall.analysis.probe.Sample;
import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Boxes;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Region;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Icmp;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Hook;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.topology.Topology;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks for the usual mistakes, and shows each with a packet. */
final class Warnings {
  private static final int NEIGHBOUR_SOLICITATION = 135;
  private static final int NEIGHBOUR_ADVERTISEMENT = 136;

  private final Survey v4;
  private final Survey v6;
  private final Map<String, FirewallMap.Warning> found = new LinkedHashMap<>();

  Warnings(Survey v4, Survey v6) {

    this.v4 = v4;
    this.v6 = v6;
  }

  List<FirewallMap.Warning> find() {
    openOnlyOverIpv6();
    blockedDiscovery();
    for (Survey survey : List.of(v4, v6)) {
      for (FirewallMap.Opening opening : survey.openings) {
        bypassOfInput(opening.witness());
        droppedAnswer(opening.witness());
      }
    }
    shadowedRules();
    return List.copyOf(found.values());
  }

  private void openOnlyOverIpv6() {
    for (int sender = 0; sender < v6.wiring.self(); sender++) {
      for (int protocol : List.of(Protocols.TCP, Protocols.UDP)) {
        Ports ports = openPorts(v6, sender, protocol).except(openPorts(v4, sender, protocol));
        if (!ports.isEmpty()) {
          int port = ports.contains(22) ? 22 : ports.ranges().getFirst().first();
          Sample open = v6.sample(toPort(v6, sender, protocol, port));
          Sample closed = v4.sample(toPort(v4, sender, protocol, port));
          if (open != null && open.passed() && closed != null && !closed.passed()) {
            String service = Protocols.name(protocol) + " " + ports;
            add(
                "ipv6-only",
                service,
                service
                    + " from "
                    + v6.wiring.name(sender)
                    + " is closed over IPv4 but open over IPv6"
                    + by(open),
                open);
          }
        }
      }
    }
  }

  /** The firewall's ports that are predicted to be open to the host on an interface. */
  private static Ports openPorts(Survey survey, int sender, int protocol) {
    Space space = survey.wiring.space();
    Bdd bdd = space.bdd();
    Ip source = survey.wiring.hostAddress(sender);
    if (source == null) {
      return Ports.NONE;
    }
    int undecided = bdd.and(toFirewall(survey, sender), space.is(Field.PROTOCOL, protocol));
    undecided = bdd.and(bdd.and(undecided, survey.wiring.opening()), plain(space));
    int open = FALSE;
    for (PacketClass one : survey.partition.classes()) {
      int own = bdd.and(undecided, one.region().set());
      if (own != FALSE) {
        open = one.verdict() == Verdict.ACCEPT ? bdd.or(open, own) : open;
        undecided = bdd.minus(undecided, own);
      }
    }

    var ports = new BitSet();
    for (Boxes.Span span :
        new Boxes(space)
            .spans(
                Field.DESTINATION_PORT,
                space.project(open, Field.DESTINATION_PORT),
                true,
                1 << 16)) {
      ports.set(Math.max(1, span.first().intValue()), span.last().intValue() + 1);
    }
    return Ports.of(ports);
  }

  private void blockedDiscovery() {
    Wiring wiring = v6.wiring;
    Space space = wiring.space();
    Bdd bdd = space.bdd();
    for (int link = 0; link < wiring.self(); link++) {
      String name = wiring.name(link);
      Ip host = wiring.hostAddress(link);
      // Where the rules shut IPv6 out altogether, that is surely meant.
      boolean used =
          v6.openings.stream()
              .map(FirewallMap.Opening::traffic)
              .anyMatch(open -> open.senders().contains(name) || open.to().equals(name));
      if (host == null || !used || wiring.topology().interfaceNamed(name).tunnel()) {
        continue;
      }
      int outward =
          bdd.and(
              space.is(Field.SENDER, wiring.self()),
              space.equalTo(space.vector(Field.DESTINATION), host));
      for (int way : List.of(toFirewall(v6, link), outward)) {
        for (int type : List.of(NEIGHBOUR_SOLICITATION, NEIGHBOUR_ADVERTISEMENT)) {
          int message =
              bdd.and(
                  bdd.and(wiring.icmp(), space.is(Field.ICMP_TYPE, type)),
                  space.is(Field.TTL, 255));
          Sample sample = v6.sample(bdd.and(way, message));
          if (sample != null && isDropped(sample)) {
            add(
                "neighbour-discovery",
                by(sample),
                "IPv6 cannot work on "
                    + name
                    + ": "
                    + Icmp.name(type, true)
                    + " is dropped"
                    + by(sample),
                sample);
          }
        }
      }
    }
  }

  private void bypassOfInput(Sample sample) {
    Flow last = Traces.lastFlow(sample.seen());
    Topology topology = v4.wiring.topology();
    boolean turnedAway =
        !last.destination().equals(sample.seen().flow().destination())
            && !Topology.FIREWALL.equals(Traces.exit(sample.seen()))
            && !sample.seen().sender().equals(Topology.FIREWALL);
    if (turnedAway
        && Topology.FIREWALL.equals(topology.ownerOf(sample.seen().flow().destination()))) {
      Traces.rules(sample.seen()).stream()
          .filter(rule -> rule.kind() == Rule.Kind.NAT)
          .findFirst()
          .ifPresent(
              nat ->
                  add(
                      "dnat-bypasses-input",
                      nat.toString(),
                      "no input rule sees what this rule turns from the firewall to "
                          + last.destination()
                          + ": "
                          + nat,
                      sample));
    }
  }

  private void droppedAnswer(Sample sample) {
    Sample answer = sample.answer();
    if (answer != null && isDropped(answer) && sample.seen().flow().protocol() == Protocols.TCP) {
      add(
          "answer-dropped",
          by(answer),
          sample.seen().flow() + " passes, but its answer is dropped" + by(answer),
          sample);
    }
  }

  private void shadowedRules() {
    for (Survey survey : List.of(v4, v6)) {
      survey
          .preempted()
          .forEach(
              (rule, sample) -> {
                Rule earlier = concluding(sample, rule);
                // An odd or translated packet says little about those that the rule was written
                // for.
                boolean plain =
                    survey
                            .wiring
                            .space()
                            .contains(
                                new Region(survey.wiring.opening(), List.of()),
                                sample.probe().bits())
                        && Traces.lastFlow(sample.seen()).equals(sample.seen().flow());
                if (plain
                    && earlier != null
                    && !v4.partition.reached().containsKey(rule)
                    && !v6.partition.reached().containsKey(rule)
                    && !survey.partition.unvaried().containsKey(earlier)
                    && !Traces.rules(sample.seen()).contains(rule)) {
                  add(
                      "shadowed",
                      rule.handle() + " " + rule,
                      rule + " is shadowed by " + earlier,
                      sample);
                }
              });
    }
  }

  /** The rule of the same table that ended the packet's way before it came to a rule. */
  private static @Nullable Rule concluding(Sample sample, Rule shadowed) {
    Rule last = null;
    for (TraceEvent event : sample.seen().path()) {
      if (event instanceof TraceEvent.Matched(Hook _, Rule rule, TraceEvent.Action action)
          && rule.kind() != Rule.Kind.POLICY
          && rule.table().equals(shadowed.table())
          && Set.of(TraceEvent.Action.ACCEPT, TraceEvent.Action.DROP, TraceEvent.Action.REJECT)
              .contains(action)
          && (last == null || !last.chain().equals(shadowed.chain()))) {
        last = rule;
      }
    }
    return last;
  }

  private static int toFirewall(Survey survey, int sender) {
    Space space = survey.wiring.space();
    Ip source = survey.wiring.hostAddress(sender);
    Ip destination = survey.wiring.address(sender);
    if (source == null || destination == null) {
      return FALSE;
    }
    int ends =
        space
            .bdd()
            .and(
                space.equalTo(space.vector(Field.SOURCE), source),
                space.equalTo(space.vector(Field.DESTINATION), destination));
    return space.bdd().and(space.is(Field.SENDER, sender), ends);
  }

  private static int toPort(Survey survey, int sender, int protocol, int port) {
    Space space = survey.wiring.space();
    int service =
        space.bdd().and(space.is(Field.PROTOCOL, protocol), space.is(Field.DESTINATION_PORT, port));
    return space.bdd().and(toFirewall(survey, sender), service);
  }

  private static int plain(Space space) {
    return space.bdd().and(space.is(Field.SOURCE_PORT, 40_000), space.is(Field.TTL, 64));
  }

  private static boolean isDropped(Sample sample) {
    return sample.seen().verdict() == Verdict.DROP || sample.seen().verdict() == Verdict.REJECT;
  }

  private static String by(Sample sample) {
    return sample.rule() == null ? ", where no rule sees it" : " by " + sample.rule();
  }

  /** Of warnings with one kind and cause, the first is kept. */
  private void add(String kind, String cause, String message, Sample witness) {
    found.putIfAbsent(kind + " " + cause, new FirewallMap.Warning(kind, message, witness));
  }
}
