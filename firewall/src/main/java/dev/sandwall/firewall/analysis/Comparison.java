package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.analysis.model.PacketClass;
import dev.sandwall.firewall.analysis.model.Partition;
import dev.sandwall.firewall.analysis.model.Stage;
import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.analysis.model.Wiring;
import dev.sandwall.firewall.analysis.probe.Probe;
import dev.sandwall.firewall.analysis.probe.Prober;
import dev.sandwall.firewall.analysis.probe.Response;
import dev.sandwall.firewall.analysis.probe.Sample;
import dev.sandwall.firewall.analysis.probe.Witnesses;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Region;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.topology.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Compares two rulesets on one family. It sends a packet wherever their classes predict different
 * fates, and one for every class of either, in case a prediction is wrong.
 */
final class Comparison {
  /** Of packets that both sides should reject alike, as many have their responses compared. */
  private static final int MOST_RESPONSE_CHECKS = 32;

  final Side old;
  final Side fresh;
  final List<Difference.Change> changes = new ArrayList<>();

  boolean cut;

  private final Wiring wiring;
  private final Space space;
  private final Witnesses witnesses;
  private final int local;
  private final Set<List<?>> told = new HashSet<>();
  private final Set<List<?>> responsesChecked = new HashSet<>();

  Comparison(Wiring wiring, Prober oldProber, Prober newProber) {
    this.wiring = wiring;
    space = wiring.space();
    local = wiring.exits(space.vector(Field.DESTINATION))[wiring.self()];
    witnesses = new Witnesses(wiring);
    old = new Side(oldProber, wiring, witnesses);
    fresh = new Side(newProber, wiring, witnesses);
    Disagreements first = Disagreements.between(space, old.first, fresh.first, Comparison::fate);
    tryPredicted(first, Stage.FIRST);
    // Where no rule reads conntrack, a later packet fares as a first one like it does.
    if (oldProber.code().readsConntrack() || newProber.code().readsConntrack()) {
      for (Stage stage : List.of(Stage.ANSWER, Stage.SEQUEL, Stage.ERROR)) {
        tryPredicted(
            Disagreements.between(
                    space,
                    old.later(stage),
                    fresh.later(stage),
                    one -> String.valueOf(one.verdict() == Verdict.ACCEPT))
                .among(space, stage.protocols(wiring), old.first, first),
            stage);
      }
    }
    tryEveryClass();
    Map<Rule, Side.Doubt> before = old.unvaried();
    Map<Rule, Side.Doubt> after = fresh.unvaried();
    old.noteUntested(before, after);
    fresh.noteUntested(after, before);
  }

  private static String fate(PacketClass one) {
    return (one.verdict() == Verdict.LOST ? Verdict.DROP : one.verdict())
        + one.translation()
        + one.rejectCode();
  }

  private void tryPredicted(Disagreements predicted, Stage stage) {
    cut |= predicted.cut();
    if (predicted.regions().isEmpty()) {
      return;
    }
    var describer = new Describer(wiring, witnesses, predicted.regions().size());
    int beyond = space.bdd().not(local);
    List<Describer.Way> ways =
        List.of(
            new Describer.Way(Topology.FIREWALL, local, local, FALSE),
            new Describer.Way(Traffic.BEYOND, beyond, beyond, FALSE));
    var traffic = new IdentityHashMap<Probe, Traffic>();
    var probes = new ArrayList<Probe>();
    for (Region region : predicted.regions()) {
      for (Describer.Piece piece : describer.pieces(region, ways)) {
        traffic.put(piece.witness(), piece.traffic());
        probes.add(piece.witness());
      }
    }
    sendBoth(
        probes,
        stage == Stage.SEQUEL ? stage : Stage.ANSWER,
        (was, is) -> {
          Difference.Kind kind = Difference.Kind.between(was, is);
          boolean responds =
              stage == Stage.ERROR ? was.passed() : was.seen().verdict() == Verdict.REJECT;
          Difference.Change change =
              change(kind, was, is, responds, requireNonNull(traffic.get(was.probe())));
          if (change != null && change.kind().stage() == stage) {
            told.add(cause(change));
            changes.add(change);
          } else {
            addAlone(change);
          }
        });
  }

  private void tryEveryClass() {
    sendBoth(
        checks(),
        Stage.ANSWER,
        (was, is) -> {
          Difference.Kind kind = Difference.Kind.between(was, is);
          // The rules may stop a reject's own packet.
          boolean responds =
              kind == null
                  && was.seen().verdict() == Verdict.REJECT
                  && responsesChecked.size() < MOST_RESPONSE_CHECKS
                  && responsesChecked.add(
                      List.of(was.seen().sender(), was.seen().flow().protocol()));
          if (kind != null || responds) {
            addAlone(change(kind, was, is, responds, alone(was)));
          }
        });
  }

  private void sendBoth(List<Probe> probes, Stage last, BiConsumer<Sample, Sample> each) {
    Map<Probe, Sample> before = old.prober.send(old.first, probes, last);
    Map<Probe, Sample> after = fresh.prober.send(fresh.first, probes, last);
    for (Probe probe : probes) {
      Sample was = before.get(probe);
      Sample is = after.get(probe);
      if (was != null && is != null) {
        each.accept(was, is);
      }
    }
  }

  /** Where the forged packets show no kind of change, what comes back for them may. */
  private Difference.@Nullable Change change(
      Difference.@Nullable Kind kind, Sample was, Sample is, boolean responds, Traffic traffic) {
    if (kind != null) {
      return new Difference.Change(kind, traffic, kind.outcome(was), kind.outcome(is));
    }
    if (!responds) {
      return null;
    }
    boolean canRespond =
        !was.passed()
            || wiring.topology().ownerOf(Traces.lastFlow(was.seen()).destination()) != null;
    Response before = canRespond ? old.prober.response(was.probe()) : Response.NONE;
    Response after = canRespond ? fresh.prober.response(is.probe()) : Response.NONE;
    if (was.passed() && before.path().isEmpty() && after.path().isEmpty()) {
      old.noteMissingError(was.probe());
      fresh.noteMissingError(is.probe());
    }

    return before.outcome().equals(after.outcome())
        ? null
        : new Difference.Change(
            was.passed() ? Difference.Kind.ERROR : Difference.Kind.REJECTION,
            traffic,
            new Difference.Outcome(was, was, before),
            new Difference.Outcome(is, is, after));
  }

  /** A change that no class predicted speaks for its own packet only, and may be chance. */
  private void addAlone(Difference.@Nullable Change change) {
    if (change != null) {
      Sample was = change.before().witness();
      if (!cut
          && !old.isErratic(was.probe())
          && !fresh.isErratic(was.probe())
          && told.add(cause(change))) {
        changes.add(
            new Difference.Change(change.kind(), alone(was), change.before(), change.after()));
      }
    }
  }

  private Traffic alone(Sample sample) {
    boolean isLocal = space.contains(new Region(local, List.of()), sample.probe().bits());
    return Traffic.of(sample, wiring.topology(), isLocal ? Topology.FIREWALL : Traffic.BEYOND);
  }

  private static List<?> cause(Difference.Change change) {
    return Arrays.asList(change.kind(), change.before().rule(), change.after().rule());
  }

  /** One probe for each class of either side, and for each rule that decides nothing itself. */
  private List<Probe> checks() {
    var regions = new LinkedHashMap<Integer, Region>();
    for (Partition side : List.of(old.first, fresh.first)) {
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
}
