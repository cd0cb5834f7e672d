package dev.sandwall.firewall.analysis;

import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.analysis.model.Signatures;
import dev.sandwall.firewall.analysis.model.Stage;
import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.analysis.model.Unvaried;
import dev.sandwall.firewall.analysis.model.Wiring;
import dev.sandwall.firewall.analysis.probe.Prober;
import dev.sandwall.firewall.analysis.probe.Reach;
import dev.sandwall.firewall.analysis.probe.Response;
import dev.sandwall.firewall.analysis.probe.Sample;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Rules;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The packets that two rulesets treat differently. Every change was observed on both sides.
 *
 * @param cut whether there were more changes than are listed
 * @param untested the rules that one side alone has, and whose effect no probe could show
 */
public record Difference(
    Site site,
    List<Change> changes,
    boolean cut,
    List<Untested> untested,
    Reach before,
    Reach after) {
  /** In the order in which they are reported. */
  public enum Kind {
    OPENED(Stage.FIRST, "Newly open"),
    CLOSED(Stage.FIRST, "Newly closed"),
    REDIRECTED(Stage.FIRST, "Translated or routed differently"),
    REFUSAL(Stage.FIRST, "Dropped on one side, rejected on the other"),
    REJECTION(Stage.FIRST, "Rejected on both sides, but the sender is told differently"),
    ANSWER(Stage.ANSWER, "Open on both sides, but its answer passes on only one"),
    SEQUEL(Stage.SEQUEL, "Open on both sides, but the sender's next packet passes on only one"),
    ERROR(Stage.ERROR, "Open on both sides, but an ICMP error about it gets back on only one");

    private final Stage stage;
    private final String title;

    Kind(Stage stage, String title) {
      this.stage = stage;
      this.title = title;
    }

    public String title() {
      return title;
    }

    /** The packet of a flow that shows it. */
    Stage stage() {
      return stage;
    }

    /** The first way in which the forged packets of a flow fared differently, if any. */
    static @Nullable Kind between(Sample was, Sample is) {
      if (was.passed() != is.passed()) {
        return is.passed() ? OPENED : CLOSED;
      }
      if (!was.passed()) {
        boolean differs =
            (was.seen().verdict() == Verdict.REJECT) != (is.seen().verdict() == Verdict.REJECT);
        return differs ? REFUSAL : null;
      }
      // NAT may choose any source port.
      Flow one = Traces.lastFlow(was.seen());
      Flow other = Traces.lastFlow(is.seen());
      if (!one.hasAddressesOf(other)
          || one.destinationPort() != other.destinationPort()
          || !Objects.equals(Traces.exit(was.seen()), Traces.exit(is.seen()))) {
        return REDIRECTED;
      }
      for (Kind later : List.of(ANSWER, SEQUEL)) {
        Sample before = later.shown(was);
        Sample after = later.shown(is);
        if (before != null && after != null && before.passed() != after.passed()) {
          return later;
        }
      }
      return null;
    }

    Outcome outcome(Sample witness) {
      return new Outcome(witness, requireNonNull(shown(witness)), null);
    }

    private @Nullable Sample shown(Sample witness) {
      Sample answer = witness.answer();
      return switch (stage) {
        case FIRST, ERROR -> witness;
        case ANSWER -> answer;
        case SEQUEL -> answer == null ? null : answer.answer();
      };
    }
  }

  /**
   * What one side did.
   *
   * @param witness the first packet of a flow
   * @param shown the packet of that flow which shows the change
   * @param response what came back for it, if the change lies there
   */
  public record Outcome(Sample witness, Sample shown, @Nullable Response response) {
    public @Nullable Rule rule() {
      return response != null && shown.passed() ? response.decidedBy() : shown.rule();
    }
  }

  /** Traffic that each ruleset treats alike, and what one packet of it met on each side. */
  public record Change(Kind kind, Traffic traffic, Outcome before, Outcome after) {}

  /**
   * A rule that the other side lacks.
   *
   * @param unvaried why probes cannot vary it; null if none matched it
   */
  public record Untested(boolean isNew, Rule rule, @Nullable Unvaried unvaried) {}

  /** Each ruleset is a list of files, loaded in order. Progress is told in words. */
  public static Difference of(
      Site site, List<Rules> before, List<Rules> after, Consumer<String> progress) {
    try (var old = new Prober(site, before, words -> progress.accept("old rules: " + words));
        var fresh = new Prober(site, after, words -> progress.accept("new rules: " + words))) {
      var changes = new ArrayList<Change>();
      var onlyOld = new LinkedHashMap<Rule, Unvaried>();
      var onlyNew = new LinkedHashMap<Rule, Unvaried>();
      boolean cut = false;
      for (boolean v6 : List.of(false, true)) {
        var comparison = new Comparison(new Wiring(site.topology(), v6), old, fresh);
        changes.addAll(comparison.changes);
        onlyOld.putAll(comparison.old.untested);
        onlyNew.putAll(comparison.fresh.untested);
        cut |= comparison.cut;
      }
      changes.sort(Comparator.comparing(Change::kind));
      List<Untested> untested =
          Stream.concat(untested(false, onlyOld, old, fresh), untested(true, onlyNew, fresh, old))
              .toList();
      return new Difference(site, changes, cut, untested, old.reach(), fresh.reach());
    }
  }

  public int probes() {
    return before.probes() + after.probes();
  }

  /** Whether every probe got a verdict. */
  public boolean isComplete() {
    return before.isComplete() && after.isComplete();
  }

  /** Whether the rules may treat packets differently, although no probe showed that they do. */
  public boolean isUndecided() {
    return changes.isEmpty() && (cut || untested.stream().anyMatch(one -> one.unvaried != null));
  }

  private static Stream<Untested> untested(
      boolean isNew, Map<Rule, Unvaried> unvaried, Prober own, Prober other) {
    Reach reach = own.reach();
    var ours = new Signatures(own.code());
    var theirs = new Signatures(other.code());
    Set<List<String>> known =
        reach.unreached().isEmpty()
            ? Set.of()
            : other.code().ruleset().chains().stream()
                .flatMap(chain -> chain.rules().stream())
                .map(theirs::of)
                .collect(Collectors.toSet());
    return Stream.concat(
        unvaried.keySet().stream().map(rule -> new Untested(isNew, rule, unvaried.get(rule))),
        reach.unreached().stream()
            .filter(
                rule ->
                    !reach.unvaried().containsKey(rule)
                        && !unvaried.containsKey(rule)
                        && !known.contains(ours.of(rule)))
            .map(rule -> new Untested(isNew, rule, null)));
  }
}
