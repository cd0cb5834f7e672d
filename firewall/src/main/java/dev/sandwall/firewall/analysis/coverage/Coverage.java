package dev.sandwall.firewall.analysis.coverage;

import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.rules.Chain;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Ruleset;
import dev.sandwall.firewall.run.FirewallTest;
import dev.sandwall.firewall.run.TestCase;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts the packets that match each rule and policy while tests run, on any number of threads. */
public final class Coverage {
  /**
   * A rule or policy, however many tests load it.
   *
   * @param tests those in which a packet matched it
   */
  public record Entry(Rule rule, long hits, List<FirewallTest> tests) {}

  private static final class Count {
    final Rule rule;
    final Set<FirewallTest> tests = Collections.newSetFromMap(new IdentityHashMap<>());
    long hits;

    Count(Rule rule) {
      this.rule = rule;
    }
  }

  private final Map<RuleKey, Count> counts = new HashMap<>();

  /** The same test, counted here when it runs. */
  public TestCase watch(TestCase entry) {
    if (!(entry instanceof FirewallTest test)) {
      return entry;
    }
    var watcher = new Watcher(test);
    return Around.steps(test, step -> new Around(step, watcher::attach, watcher::learnRules));
  }

  /** In the order of their files and lines. */
  public synchronized List<Entry> entries() {
    Comparator<RuleKey> byPlace =
        Comparator.comparing(RuleKey::file)
            .thenComparingInt(RuleKey::line)
            .thenComparingInt(RuleKey::column)
            .thenComparing(RuleKey::toString);
    Comparator<FirewallTest> cheapestFirst = Comparator.comparingInt(test -> test.steps().size());
    return counts.entrySet().stream()
        .sorted(Map.Entry.comparingByKey(byPlace))
        .map(Map.Entry::getValue)
        .map(
            count ->
                new Entry(
                    count.rule, count.hits, count.tests.stream().sorted(cheapestFirst).toList()))
        .toList();
  }

  /** The share of entries that were reached; 0 if there are none. */
  public static double percent(List<Entry> entries) {
    return 100.0
        * entries.stream().filter(entry -> entry.hits > 0).count()
        / Math.max(1, entries.size());
  }

  private synchronized Count countOf(Rule rule) {
    return counts.computeIfAbsent(RuleKey.of(rule), _ -> new Count(rule));
  }

  private synchronized void hit(Count count, FirewallTest test) {
    count.hits++;
    count.tests.add(test);
  }

  /** Follows one test's lab. */
  private final class Watcher {
    private final FirewallTest test;
    private final IdentityHashMap<Rule, Count> known = new IdentityHashMap<>();
    private @Nullable Ruleset learnt;

    Watcher(FirewallTest test) {
      this.test = test;
    }

    void attach(Lab lab) {
      if (learnt == null) {
        lab.observe(this::count);
        learnRules(lab);
      }
    }

    void learnRules(Lab lab) {
      Ruleset ruleset = lab.ruleset();
      if (!ruleset.equals(learnt)) {
        learnt = ruleset;
        ruleset.chains().stream().flatMap(Coverage::rulesAndPolicy).forEach(Coverage.this::countOf);
      }
    }

    private void count(List<TraceEvent> path) {
      for (TraceEvent event : path) {
        if (event instanceof TraceEvent.Matched matched) {
          hit(known.computeIfAbsent(matched.rule(), Coverage.this::countOf), test);
        }
      }
    }
  }

  static Stream<Rule> rulesAndPolicy(Chain chain) {
    return Stream.concat(
        chain.rules().stream(),
        chain.base() == null ? Stream.empty() : Stream.of(chain.base().policy()));
  }
}
