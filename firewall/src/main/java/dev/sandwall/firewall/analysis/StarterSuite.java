package dev.sandwall.firewall.analysis;

import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.analysis.probe.Prober;
import dev.sandwall.firewall.analysis.probe.Reach;
import dev.sandwall.firewall.analysis.probe.Sample;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.traffic.Arrival;
import dev.sandwall.firewall.traffic.Observation;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Tests that hold today: a packet for everything that is open, and for every other rule reached.
 *
 * @param reached the rules and policies that they reach
 */
public record StarterSuite(Site site, List<Case> cases, Set<Rule> reached, Reach reach) {
  private static final int MOST_TRIES = 8;

  /** Packets that share a lab. */
  public record Case(String name, List<Check> checks) {}

  /**
   * A packet and its observed fate.
   *
   * @param answered whether its answer is checked too
   * @param limits the rules whose rate it spends, which no other packet of its test may
   */
  public record Check(Sample sample, boolean answered, boolean arrives, Set<Rule> limits) {
    /** The samples to send, in order. */
    public List<Sample> samples() {
      return answered ? List.of(sample, requireNonNull(sample.answer())) : List.of(sample);
    }

    /** Where the packet must land, if NAT rewrites it. A source port is NAT's to choose. */
    public @Nullable Flow arrival() {
      return arrives ? Traces.lastFlow(sample.seen()) : null;
    }
  }

  /** Probes the rules, and then runs the tests to see that each passes. */
  public static StarterSuite of(Site site, List<Rules> rules, Consumer<String> progress) {
    var bySender = new LinkedHashMap<String, List<Check>>();
    Reach reach;
    try (var prober = new Prober(site, rules, progress)) {
      for (boolean v6 : List.of(false, true)) {
        for (Check check : choose(new Survey(site, prober, v6))) {
          bySender.computeIfAbsent(check.sample.seen().sender(), _ -> new ArrayList<>()).add(check);
        }
      }
      reach = prober.reach();
    }
    progress.accept("running the tests");
    List<Case> cases =
        List.copyOf(bySender.entrySet()).parallelStream()
            .flatMap(
                sender ->
                    cases("from " + sender.getKey(), sender.getValue(), () -> site.open(rules))
                        .stream())
            .toList();
    Set<Rule> reached =
        cases.stream()
            .flatMap(test -> test.checks.stream())
            .flatMap(check -> check.samples().stream())
            .flatMap(sample -> Traces.rules(sample.seen()).stream())
            .collect(Collectors.toSet());
    return new StarterSuite(site, cases, reached, reach);
  }

  /** As few tests as the checks pass in. */
  private static List<Case> cases(String name, List<Check> checks, Supplier<Lab> labs) {
    var cases = new ArrayList<Case>();
    List<Check> left = checks;
    for (int tries = 0; !left.isEmpty() && tries < MOST_TRIES; tries++) {
      var later = new ArrayList<Check>();
      List<Check> passing = passing(labs, left, later);
      if (!passing.isEmpty()) {
        cases.add(
            new Case(name + (cases.isEmpty() ? "" : ", part " + (cases.size() + 1)), passing));
      }
      left = later;
    }
    return cases;
  }

  private static List<Check> choose(Survey survey) {
    var checks = new ArrayList<Check>();
    var met = new HashSet<Rule>();
    Set<Sample> open = Collections.newSetFromMap(new IdentityHashMap<>());
    var told = new HashSet<String>();
    for (FirewallMap.Opening opening : survey.openings) {
      if (told.add(
          opening.witness().rule() + opening.traffic().service() + opening.translation())) {
        open.add(opening.witness());
      }
    }
    for (Sample sample : survey.samples) {
      BitSet bits = sample.probe().bits();
      if (!survey.partition.isErratic(bits)
          && (met.addAll(Traces.rules(sample.seen())) || open.contains(sample))) {
        Sample answer = sample.answer();
        // An answer is addressed to the port that NAT chose, which may differ in the next run.
        Flow last = Traces.lastFlow(sample.seen());
        boolean repeatable = last.sourcePort() == sample.seen().flow().sourcePort();
        checks.add(
            new Check(
                sample,
                answer != null && repeatable && met.addAll(Traces.rules(answer.seen())),
                sample.passed() && !last.equals(sample.seen().flow()),
                survey.partition.limitsSpentBy(bits)));
      }
    }
    return checks;
  }

  /** Checks that pass together in one lab. Those that may pass in another are put off. */
  private static List<Check> passing(Supplier<Lab> labs, List<Check> checks, List<Check> later) {
    var limits = new HashSet<Rule>();
    var together = new ArrayList<Check>();
    for (Check check : checks) {
      boolean free = Collections.disjoint(limits, check.limits);
      limits.addAll(free ? check.limits : Set.of());
      (free ? together : later).add(check);
    }
    while (true) {
      var passed = new ArrayList<Check>();
      try (Lab lab = labs.get()) {
        for (Check check : together) {
          if (holds(check, lab)) {
            passed.add(check);
          } else {
            later.add(new Check(check.sample, check.answered, false, check.limits));
          }
        }
      }
      // A packet that failed may have helped a later one to pass.
      if (passed.size() == together.size()) {
        return passed;
      }
      together = passed;
    }
  }

  private static boolean holds(Check check, Lab lab) {
    boolean holds = true;
    Flow expected = check.arrival();
    for (Sample sample : check.samples()) {
      Observation seen = lab.send(sample.packet());
      Arrival arrival = seen.arrival();
      holds &= seen.verdict() == sample.seen().verdict();
      holds &=
          expected == null
              || (arrival != null
                  && arrival.flow().hasAddressesOf(expected)
                  && arrival.flow().destinationPort() == expected.destinationPort());
      expected = null;
    }
    return holds;
  }
}
