package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.analysis.model.PacketClass;
import dev.sandwall.firewall.analysis.model.Partition;
import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.analysis.model.Wiring;
import dev.sandwall.firewall.analysis.probe.Probe;
import dev.sandwall.firewall.analysis.probe.Prober;
import dev.sandwall.firewall.analysis.probe.Sample;
import dev.sandwall.firewall.analysis.probe.Witnesses;
import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Region;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.topology.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares two rulesets on one family. It sends a packet wherever their classes predict different
 * fates, and one for every class of either, in case a prediction is wrong.
 */
final class Comparison {
  private static final int MOST_PAIRS = 1_000;

  /** A class, as far as it matters to whether two rulesets differ. */
  private record Entry(int set, String fate) {
    static Entry of(PacketClass one) {
      Verdict verdict = one.verdict() == Verdict.LOST ? Verdict.DROP : one.verdict();
      return new Entry(one.region().set(), verdict + one.translation());
    }
  }

  private final Wiring wiring;
  private final Space space;
  private final Bdd bdd;
  private final Prober oldProber;
  private final Prober newProber;
  private final Witnesses witnesses;
  private final Partition old;
  private final Partition fresh;

  private final int local;
  private boolean cut;

  Comparison(Wiring wiring, Prober oldProber, Prober newProber) {
    this.wiring = wiring;
    this.oldProber = oldProber;
    this.newProber = newProber;
    space = wiring.space();
    bdd = space.bdd();
    local = wiring.exits(space.vector(Field.DESTINATION))[wiring.self()];
    witnesses = new Witnesses(wiring);
    old = oldProber.partition(wiring, witnesses);
    fresh = newProber.partition(wiring, witnesses);
  }

  boolean isCut() {
    return cut;
  }

  List<Difference.Change> changes() {
    List<Region> pairs = differingPairs();
    var describer = new Describer(wiring, witnesses, pairs.size());
    var pieces = new ArrayList<Describer.Piece>();
    List<Describer.Way> ways =
        List.of(
            new Describer.Way(Topology.FIREWALL, local, local, FALSE),
            new Describer.Way(Traffic.BEYOND, bdd.not(local), bdd.not(local), FALSE));
    pairs.forEach(pair -> pieces.addAll(describer.pieces(pair, ways)));
    List<Probe> checks = checks();
    List<Probe> probes =
        Stream.concat(pieces.stream().map(Describer.Piece::witness), checks.stream()).toList();
    Map<Probe, Sample> before = oldProber.send(old, probes, true);
    Map<Probe, Sample> after = newProber.send(fresh, probes, true);

    var changes = new ArrayList<Difference.Change>();
    var told = new HashSet<String>();
    for (int i = 0; i < probes.size(); i++) {
      Probe probe = probes.get(i);
      Sample was = before.get(probe);
      Sample is = after.get(probe);
      Difference.Kind kind = was == null || is == null ? null : kindOf(was, is);
      if (was == null || is == null || kind == null) {
        continue;
      }
      boolean predicted = i < pieces.size();
      String to =
          space.contains(new Region(local, List.of()), probe.bits())
              ? Topology.FIREWALL
              : Traffic.BEYOND;
      var change =
          new Difference.Change(
              kind,
              predicted ? pieces.get(i).traffic() : Traffic.of(was, wiring.topology(), to),
              was,
              is);
      boolean news =
          told.add(kind + " " + change.shown(was).rule() + " " + change.shown(is).rule());
      if (predicted
          || (news && !cut && !old.isErratic(probe.bits()) && !fresh.isErratic(probe.bits()))) {
        changes.add(change);
      }
    }
    return changes;
  }

  /** One probe for each class of either side, and for each rule that decides nothing itself. */
  private List<Probe> checks() {
    var regions = new LinkedHashMap<Integer, Region>();
    for (Partition side : List.of(old, fresh)) {
      var deciding = new HashSet<@Nullable Rule>();
      for (PacketClass one : side.classes()) {
        regions.putIfAbsent(one.region().set(), one.region());
        deciding.add(one.rule());
      }
      side.reached()
          .forEach(
              (rule, region) -> {
                if (!deciding.contains(rule)) {
                  regions.putIfAbsent(region.set(), region);
                }
              });
    }
    return regions.values().stream().map(region -> requireNonNull(witnesses.of(region))).toList();
  }

  /**
   * Where a class of one side meets one of the other that has another fate. A packet belongs to the
   * first class that holds it, so two classes that both sides have in one order need no comparing.
   */
  private List<Region> differingPairs() {
    List<Entry> before = old.classes().stream().map(Entry::of).toList();
    List<Entry> after = fresh.classes().stream().map(Entry::of).toList();
    Set<Entry> common = commonSubsequence(before, after);
    int[] all = IntStream.range(0, after.size()).toArray();
    int[] added = Arrays.stream(all).filter(j -> !common.contains(after.get(j))).toArray();
    var pairs = new ArrayList<Region>();
    for (int i = 0; i < before.size(); i++) {
      Entry was = before.get(i);
      for (int j : common.contains(was) ? added : all) {
        Entry is = after.get(j);
        if (was.fate.equals(is.fate) || bdd.implies(was.set, bdd.not(is.set))) {
          continue;
        }
        Region one = old.classes().get(i).region();
        List<Integer> taken =
            Stream.concat(one.taken().stream(), fresh.classes().get(j).region().taken().stream())
                .distinct()
                .toList();
        if (!space.isEmpty(new Region(was.set, taken).less(bdd.not(is.set)))) {
          if (pairs.size() == MOST_PAIRS) {
            cut = true;
            return pairs;
          }
          pairs.add(new Region(bdd.and(was.set, is.set), taken));
        }
      }
    }
    return pairs;
  }

  /** The longest one. Neither list holds an entry twice, so patience sorting finds it. */
  private static Set<Entry> commonSubsequence(List<Entry> before, List<Entry> after) {
    var places = new HashMap<Entry, Integer>();
    after.forEach(entry -> places.put(entry, places.size()));
    var pileTops = new TreeSet<Integer>();
    var previous = new HashMap<Integer, @Nullable Integer>();
    for (Entry entry : before) {
      Integer place = places.get(entry);
      if (place != null) {
        previous.put(place, pileTops.lower(place));
        pileTops.tailSet(place, false).pollFirst();
        pileTops.add(place);
      }
    }
    var common = new HashSet<Entry>();
    for (Integer at = pileTops.floor(after.size()); at != null; at = previous.get(at)) {
      common.add(after.get(at));
    }
    return common;
  }

  private static Difference.@Nullable Kind kindOf(Sample was, Sample is) {
    if (was.passed() != is.passed()) {
      return is.passed() ? Difference.Kind.OPENED : Difference.Kind.CLOSED;
    }
    if (!was.passed()) {
      boolean differs =
          (was.seen().verdict() == Verdict.REJECT) != (is.seen().verdict() == Verdict.REJECT);
      return differs ? Difference.Kind.REFUSAL : null;
    }
    // NAT may choose any source port.
    Flow one = Traces.lastFlow(was.seen());
    Flow other = Traces.lastFlow(is.seen());
    if (!one.hasAddressesOf(other)
        || one.destinationPort() != other.destinationPort()
        || !Objects.equals(Traces.exit(was.seen()), Traces.exit(is.seen()))) {
      return Difference.Kind.REDIRECTED;
    }
    boolean differs =
        was.answer() != null
            && is.answer() != null
            && was.answer().passed() != is.answer().passed();
    return differs ? Difference.Kind.ANSWER : null;
  }
}
