package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;
import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.analysis.model.PacketClass;
import dev.sandwall.firewall.analysis.model.Partition;
import dev.sandwall.firewall.analysis.model.Stage;
import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.analysis.model.Wiring;
import dev.sandwall.firewall.analysis.probe.Probe;
import dev.sandwall.firewall.analysis.probe.Prober;
import dev.sandwall.firewall.analysis.probe.Sample;
import dev.sandwall.firewall.analysis.probe.Witnesses;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Region;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rule;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One family's packets, sent through one ruleset: a probe for every class and every rule. */
final class Survey {
  final Wiring wiring;
  final Partition partition;
  final List<FirewallMap.Opening> openings = new ArrayList<>();

  /** Of all probes: the openings' first, then the other classes', then the other rules'. */
  final List<Sample> samples = new ArrayList<>();

  private final Prober prober;
  private final Witnesses witnesses;

  private record Candidate(PacketClass of, Describer.Piece piece) {}

  Survey(Site site, Prober prober, boolean v6) {
    this.prober = prober;
    wiring = new Wiring(site.topology(), v6);
    witnesses = new Witnesses(wiring);
    partition = prober.predict(wiring, witnesses).first();
    var describer = new Describer(wiring, witnesses, partition.classes().size());
    var candidates = new ArrayList<Candidate>();
    var others = new ArrayList<Probe>();
    for (PacketClass one : partition.classes()) {
      List<Describer.Piece> pieces =
          one.verdict() == Verdict.ACCEPT ? pieces(describer, one) : List.of();
      pieces.forEach(piece -> candidates.add(new Candidate(one, piece)));
      if (pieces.isEmpty()) {
        others.add(requireNonNull(witnesses.of(one.region())));
      }
    }
    List<Probe> probes =
        Stream.concat(candidates.stream().map(one -> one.piece.witness()), others.stream())
            .toList();
    Map<Probe, Sample> sent = send(probes);
    for (Candidate candidate : candidates) {
      Sample sample = sent.get(candidate.piece.witness());
      if (sample != null && bearsOut(sample, candidate)) {
        openings.add(
            new FirewallMap.Opening(candidate.piece.traffic(), candidate.of.translation(), sample));
      } else {
        addAlone(sample);
      }
    }
    for (Probe probe : others) {
      Sample sample = sent.get(probe);
      if (sample != null && sample.passed() && !partition.predicts(probe.bits(), sample.seen())) {
        addAlone(sample);
      }
    }
    var met = new HashSet<Rule>();
    samples.forEach(sample -> met.addAll(Traces.rules(sample.seen())));
    send(
        partition.reached().entrySet().stream()
            .filter(rule -> !met.contains(rule.getKey()))
            .map(rule -> requireNonNull(witnesses.of(rule.getValue())))
            .toList());
  }

  /** Sends one packet of a set, whatever the rules do with it; null if none can be sent. */
  @Nullable Sample sample(int packets) {
    Bdd bdd = wiring.space().bdd();
    return prober.sendOne(
        partition, witnesses.of(new Region(packets, List.of(bdd.not(wiring.sendable())))));
  }

  /** For each rule whose packets are all decided before it, what became of one of them. */
  Map<Rule, Sample> preempted() {
    var probes = new LinkedHashMap<Rule, Probe>();
    partition
        .preempted()
        .forEach(
            (rule, region) -> {
              if (!partition.reached().containsKey(rule)) {
                probes.put(rule, requireNonNull(witnesses.of(region)));
              }
            });
    Map<Probe, Sample> sent = prober.send(partition, List.copyOf(probes.values()), Stage.FIRST);
    var byRule = new LinkedHashMap<Rule, Sample>();
    probes.forEach(
        (rule, probe) ->
            Optional.ofNullable(sent.get(probe)).ifPresent(sample -> byRule.put(rule, sample)));
    return byRule;
  }

  private Map<Probe, Sample> send(List<Probe> probes) {
    Map<Probe, Sample> sent = prober.send(partition, probes, Stage.ANSWER);
    probes.stream().filter(sent::containsKey).map(sent::get).forEach(samples::add);
    return sent;
  }

  private List<Describer.Piece> pieces(Describer describer, PacketClass open) {
    Space space = wiring.space();
    int[] routed = wiring.exits(space.vector(Field.DESTINATION));
    var ways = new ArrayList<Describer.Way>();
    for (int exit = 0; exit <= wiring.self(); exit++) {
      // What is sent straight back where it came from needed no firewall to get there.
      int turnsBack =
          open.redirected() || exit == wiring.self() ? FALSE : space.is(Field.SENDER, exit);
      ways.add(
          new Describer.Way(
              wiring.name(exit),
              open.exits().get(exit),
              open.redirected() ? TRUE : routed[exit],
              turnsBack));
    }
    if (!describer.hasStarts(open.region())) {
      return List.of();
    }
    List<Describer.Piece> pieces = describer.pieces(open.region(), ways);
    if (!pieces.isEmpty()) {
      return pieces;
    }
    // A rule that opens nothing else must still be shown.
    ways.replaceAll(way -> new Describer.Way(way.name(), way.packets(), way.destinations(), FALSE));
    return describer.pieces(open.region(), ways);
  }

  private boolean bearsOut(Sample sample, Candidate candidate) {
    return candidate.piece.traffic().to().equals(Traces.exit(sample.seen()))
        && (candidate.of.isBorneOutBy(sample.seen()) || partition.isErratic(sample.probe().bits()));
  }

  /** A packet that passed against the prediction speaks for no other. */
  private void addAlone(@Nullable Sample sample) {
    String exit = sample == null ? null : Traces.exit(sample.seen());
    if (sample != null && exit != null) {
      openings.add(
          new FirewallMap.Opening(Traffic.of(sample, wiring.topology(), exit), "", sample));
    }
  }
}
