package dev.sandwall.firewall.analysis.probe;

import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.analysis.model.Bytecode;
import dev.sandwall.firewall.analysis.model.Model;
import dev.sandwall.firewall.analysis.model.Partition;
import dev.sandwall.firewall.analysis.model.Stage;
import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.analysis.model.Unvaried;
import dev.sandwall.firewall.analysis.model.Wiring;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Chain;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.firewall.traffic.Sweep;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends probes through one ruleset so that none affects another. Conntrack is emptied before a flow
 * could meet an earlier one. Probes that spend a limit or fill a set go last, and one of them that
 * fares otherwise than predicted is sent again, first in a fresh lab.
 */
public final class Prober implements AutoCloseable {
  /** Under the smallest conntrack table that kernels have by default. */
  private static final int MOST_FLOWS = 8_000;

  private static final int MOST_FRESH_LABS = 1_000;
  private static final int MOST_FAULTS = 50;

  private static final int MOST_CORRECTIONS = 4;

  /** A family's model, and its classes of first packets. */
  public record Prediction(Model model, Partition first) {}

  /** A probe that leaves state, and the rules whose limits it spends. */
  private record Spender(Probe probe, Set<Rule> limits) {}

  private final Site site;
  private final List<Rules> rules;
  private final Consumer<String> progress;
  private final Bytecode code;
  private final Set<Flow> flows = new HashSet<>();
  private final Set<Rule> met = new HashSet<>();
  private final Map<Rule, Unvaried> unvaried = new LinkedHashMap<>();
  private final Map<String, Integer> unobserved = new LinkedHashMap<>();
  private final Responder responder;
  private Lab lab;
  private boolean spent;
  private int faults;
  private int sent;

  public Prober(Site site, List<Rules> rules, Consumer<String> progress) {
    this.site = site;
    this.rules = rules;
    this.progress = progress;
    responder = new Responder(() -> site.open(rules), unvaried::containsKey);
    lab = site.open(rules);
    try {
      code = Bytecode.of(lab);
    } catch (RuntimeException e) {
      lab.close();
      throw e;
    }
  }

  public Bytecode code() {
    return code;
  }

  /** What the rules predict for a family, having asked the kernel where they do not tell. */
  public Prediction predict(Wiring wiring, Witnesses witnesses) {
    progress.accept("following the " + (wiring.space().v6() ? "IPv6" : "IPv4") + " chains");
    var model = new Model(code, wiring);
    Partition first = model.partition(Stage.FIRST);
    // An answer can open the way to further rules, or close it.
    for (int round = 0; round < MOST_CORRECTIONS && learn(first, witnesses, model); round++) {
      first = model.partition(Stage.FIRST);
    }
    unvaried.putAll(first.unvaried());
    return new Prediction(model, first);
  }

  /** Divides flows by the fate of a later packet. */
  public Partition partition(Model model, Stage stage) {
    Partition later = model.partition(stage);
    later.unvaried().forEach(unvaried::putIfAbsent);
    return later;
  }

  /** What comes back for a packet when stacks answer. */
  public Response response(Probe probe) {
    Response response = responder.to(probe.packet());
    met.addAll(Traces.rules(response.path()));
    sent++;
    return response;
  }

  /**
   * What became of each probe. One that could not be observed is absent, and is counted.
   *
   * @param last how far the flow of an accepted probe goes on, from its first packet to its sequel
   */
  public Map<Probe, Sample> send(Partition partition, List<Probe> probes, Stage last) {
    var samples = new IdentityHashMap<Probe, Sample>();
    List<Spender> waiting = new ArrayList<>();
    for (Probe probe : probes) {
      if (partition.leavesState(probe.bits())) {
        waiting.add(new Spender(probe, partition.limitsSpentBy(probe.bits())));
      } else {
        renewIfSpent();
        keep(samples, send(probe, last));
      }
    }
    for (int round = 0; round < MOST_FRESH_LABS && !waiting.isEmpty(); round++) {
      waiting = sendInFreshLab(partition, waiting, last, samples);
    }
    waiting.forEach(
        _ ->
            unobserved.merge(
                "each would need a lab of its own, with unspent limits", 1, Integer::sum));
    return samples;
  }

  /** What became of the packet that stands for a region; null if there is none. */
  public @Nullable Sample sendOne(Partition partition, @Nullable Probe probe) {
    return probe == null ? null : send(partition, List.of(probe), Stage.FIRST).get(probe);
  }

  /** What was sent so far, and what that leaves out. */
  public Reach reach() {
    var unreached = new ArrayList<Rule>();
    for (Chain chain : code.ruleset().chains()) {
      chain.rules().stream().filter(rule -> !met.contains(rule)).forEach(unreached::add);
    }
    return new Reach(sent, code.ruleset(), unvaried, unreached, unobserved);
  }

  @Override
  public void close() {
    try (responder) {
      lab.close();
    }
  }

  /** Returns those that earlier ones may have affected. */
  private List<Spender> sendInFreshLab(
      Partition partition, List<Spender> spenders, Stage last, Map<Probe, Sample> samples) {
    renewIfSpent();
    var again = new ArrayList<Spender>();
    var exhausted = new HashSet<Rule>();
    for (Spender spender : spenders) {
      if (!Collections.disjoint(exhausted, spender.limits)) {
        again.add(spender);
        continue;
      }
      boolean first = !spent;
      Sample sample = send(spender.probe, last);
      spent = true;
      if (first || sample == null || partition.predicts(spender.probe.bits(), sample.seen())) {
        keep(samples, sample);
      } else {
        again.add(spender);
        exhausted.addAll(spender.limits);
      }
    }
    return again;
  }

  private boolean learn(Partition partition, Witnesses witnesses, Model model) {
    var questions = new LinkedHashMap<Rule, Probe>();
    partition
        .guesses()
        .forEach(
            (rule, guess) -> questions.put(rule, requireNonNull(witnesses.of(guess.packets()))));
    Map<Probe, Sample> samples = send(partition, List.copyOf(questions.values()), Stage.FIRST);
    boolean corrected = false;
    for (Map.Entry<Rule, Partition.Guess> guess : partition.guesses().entrySet()) {
      Sample sample = samples.get(questions.get(guess.getKey()));
      if (sample != null
          && Traces.rules(sample.seen()).contains(guess.getKey()) != guess.getValue().matches()) {
        model.learn(guess.getKey(), !guess.getValue().matches());
        corrected = true;
      }
    }
    return corrected;
  }

  private void keep(Map<Probe, Sample> samples, @Nullable Sample sample) {
    if (sample != null) {
      samples.put(sample.probe(), sample);
    }
    for (Sample one = sample; one != null; one = one.answer()) {
      met.addAll(Traces.rules(one.seen()));
    }
  }

  private @Nullable Sample send(Probe probe, Stage last) {
    Packet packet = probe.packet();
    Flow flow = flowOf(packet);
    if (flows.size() > MOST_FLOWS || flows.contains(flow)) {
      lab.forgetConnections();
      flows.clear();
    }
    Observation seen = observe(packet);
    if (seen == null) {
      return null;
    }
    if (!Protocols.isIcmp(flow.protocol())) {
      flows.addAll(List.of(flow, flow.reversed()));
    }
    if (Protocols.hasPorts(flow.protocol())) {
      flows.add(Traces.lastFlow(seen).reversed());
    }
    Packet answer = last == Stage.FIRST ? null : Traces.answer(packet, seen, site.topology());
    Observation back = answer == null ? null : observe(answer);
    if (answer == null || back == null) {
      return new Sample(probe, seen, null);
    }
    Packet sequel = Traces.sequel(packet, seen);
    Observation onward =
        last == Stage.SEQUEL && back.verdict() == Verdict.ACCEPT ? observe(sequel) : null;
    Sample third =
        onward == null ? null : new Sample(new Probe(sequel, probe.bits()), onward, null);
    return new Sample(probe, seen, new Sample(new Probe(answer, probe.bits()), back, third));
  }

  private @Nullable Observation observe(Packet packet) {
    var seen = new ArrayList<Observation>(1);
    try {
      lab.sweep(new Sweep(packet, site.topology()), false, seen::add);
    } catch (SandwallException e) {
      // One rule that takes packets over, or one user who is not mapped, leaves the rest to tell.
      if (e.problem().kind() == Problem.Kind.TIMEOUT || ++faults > MOST_FAULTS) {
        throw e;
      }
      unobserved.merge(e.problem().message(), 1, Integer::sum);
      spent = true;
      renewIfSpent();
      return null;
    }
    if (++sent % 256 == 0) {
      progress.accept("%,d probes sent".formatted(sent));
    }
    return seen.getFirst();
  }

  private void renewIfSpent() {
    if (spent) {
      lab.close();
      lab = site.open(rules);
      flows.clear();
      spent = false;
    }
  }

  /** With no ports to tell flows apart, NAT can make any two of one protocol collide. */
  private static Flow flowOf(Packet packet) {
    int protocol = packet.protocols().getFirst();
    return Protocols.hasPorts(protocol)
        ? new Flow(
            protocol,
            packet.sources().getFirst(),
            packet.sourcePorts().ranges().getFirst().first(),
            packet.destinations().getFirst(),
            packet.destinationPorts().ranges().getFirst().first())
        : new Flow(protocol, Ip.any(false), 0, Ip.any(false), 0);
  }
}
