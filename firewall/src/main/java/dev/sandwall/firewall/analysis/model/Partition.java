package dev.sandwall.firewall.analysis.model;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;
import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Region;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Hook;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.linux.nft.Instruction;
import dev.sandwall.linux.nft.Nft;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Divides flows into classes by the fate of one of their packets, following the chains hook by hook
 * as the kernel would. A class is the packets of its set that no earlier class has.
 */
public final class Partition {
  /** Packets that reach a match which probes cannot steer, and whether they were taken to match. */
  public record Guess(Region packets, boolean matches) {}

  private record Stateful(Rule rule, Unvaried why, Region packets) {}

  private interface Onward {
    void with(int packets, Transit now);
  }

  private final Wiring wiring;
  private final Space space;
  private final Bdd bdd;

  private final Interpreter interpreter;
  private final Map<Rule, Boolean> answers;
  private final Map<Hook, List<Bytecode.Entry>> entries = new EnumMap<>(Hook.class);
  private final List<PacketClass> classes = new ArrayList<>();
  private final Map<Rule, Region> reached = new LinkedHashMap<>();
  private final Map<Rule, Region> preempted = new LinkedHashMap<>();
  private final Map<Rule, Unvaried> unvaried = new LinkedHashMap<>();
  private final Map<Rule, Guess> guesses = new LinkedHashMap<>();
  private final Map<Rule, Integer> doubted = new HashMap<>();
  private final Map<Rule, Integer> rejectCodes = new HashMap<>();
  private final List<Stateful> stateful = new ArrayList<>();
  private final List<Region> erratic = new ArrayList<>();
  // Sets that depend on the same fields are united, since only then does a union stay small.
  private final Map<Integer, Integer> takenByShape = new LinkedHashMap<>();
  private List<Integer> taken;

  Partition(Model model, Stage stage) {
    wiring = model.wiring;
    space = wiring.space;
    bdd = space.bdd();
    answers = model.answers;
    interpreter = model.interpreter;
    for (Hook hook : Hook.values()) {
      entries.put(hook, model.code.entries(hook, space.v6()));
    }
    takenByShape.put(-1, bdd.not(bdd.and(wiring.sendable(), stage.flows(wiring))));
    taken = List.copyOf(takenByShape.values());
    var arriving = new Transit(wiring, stage);
    receive(ofInterfaces(arriving.arrivals, _ -> true), arriving);
    var own = new Transit(arriving);
    own.fromFirewall = true;
    hook(Hook.OUTPUT, own.arrivals[wiring.self], own, this::transmit);
  }

  public List<PacketClass> classes() {
    return classes;
  }

  /** For each rule and policy that some packet matches, such packets. */
  public Map<Rule, Region> reached() {
    return reached;
  }

  /** For rules whose packets were all decided earlier on some way to them, those packets. */
  public Map<Rule, Region> preempted() {
    return preempted;
  }

  public Map<Rule, Unvaried> unvaried() {
    return unvaried;
  }

  /** For each unvaried rule, the packets that pass its matches up to the unvaried one. */
  public Map<Rule, Integer> doubted() {
    return doubted;
  }

  public Map<Rule, Guess> guesses() {
    return guesses;
  }

  /** Whether the packet spends a limit or is remembered, and so can affect a later one. */
  public boolean leavesState(BitSet packet) {
    return stateful.stream().anyMatch(one -> space.contains(one.packets, packet));
  }

  /** The rules whose rate or quota the packet spends. */
  public Set<Rule> limitsSpentBy(BitSet packet) {
    return stateful.stream()
        .filter(one -> one.why != Unvaried.MEMORY && space.contains(one.packets, packet))
        .map(Stateful::rule)
        .collect(Collectors.toSet());
  }

  /** Whether the packet fared as its class predicts. */
  public boolean predicts(BitSet packet, Observation seen) {
    return classOf(packet).filter(one -> one.isBorneOutBy(seen)).isPresent();
  }

  public Optional<PacketClass> classOf(BitSet packet) {
    return classes.stream().filter(one -> space.contains(one.region(), packet)).findFirst();
  }

  /** Whether the packet's fate may depend on chance or on the clock. */
  public boolean isErratic(BitSet packet) {
    return erratic.stream().anyMatch(region -> space.contains(region, packet));
  }

  private void receive(int packets, Transit now) {
    hook(Hook.INGRESS, packets, now, (in, state) -> hook(Hook.PREROUTING, in, state, this::route));
  }

  private void route(int packets, Transit now) {
    int[] exits = wiring.exits(now.destination);
    int local = bdd.and(packets, exits[wiring.self]);
    hook(Hook.INPUT, local, now, this::pass);
    int rest = bdd.minus(packets, local);
    int routed =
        wiring.forwards() ? bdd.and(rest, Arrays.stream(exits).reduce(FALSE, bdd::or)) : FALSE;
    var forwarded = new Transit(now);
    forwarded.ttl = decremented(now.ttl);
    hook(Hook.FORWARD, routed, forwarded, this::transmit);
    decide(bdd.minus(rest, routed), Verdict.LOST, null, now, 0);
  }

  private void transmit(int packets, Transit now) {
    hook(
        Hook.POSTROUTING,
        packets,
        now,
        (out, state) -> {
          int local =
              state.fromFirewall
                  ? bdd.and(out, wiring.exits(state.destination)[wiring.self])
                  : FALSE;
          var looped = new Transit(state);
          looped.looped = true;
          hook(
              Hook.PREROUTING, local, looped, (in, back) -> hook(Hook.INPUT, in, back, this::pass));
          hook(Hook.EGRESS, bdd.minus(out, local), state, this::pass);
        });
  }

  private void pass(int packets, Transit now) {
    decide(packets, Verdict.ACCEPT, now.acceptedBy, now, now.shape);
  }

  private void hook(Hook hook, int packets, Transit before, Onward onward) {
    baseChain(hook, 0, packets, before, onward);
  }

  private void baseChain(Hook hook, int index, int packets, Transit before, Onward onward) {
    List<Bytecode.Entry> chains = entries.getOrDefault(hook, List.of());
    if (packets == FALSE) {
      return;
    }
    if (index == chains.size()) {
      onward.with(packets, before);
      return;
    }
    Bytecode.Entry entry = chains.get(index);
    Onward next = (passed, state) -> baseChain(hook, index + 1, passed, state, onward);
    var now = new Transit(before);
    now.hook = hook;
    boolean early =
        (hook == Hook.PREROUTING || hook == Hook.OUTPUT) && entry.base().priority() <= -200;
    now.beforeConntrack = !now.looped && (hook == Hook.INGRESS || (early && !entry.translates()));
    int entering = bdd.and(packets, attached(entry, now));
    if (!space.isEmpty(region(entering))) {
      // NAT sees only packets that start a tracked flow. The others pass as if by its policy.
      int seen = entry.translates() ? interpreter.readings.tracked(now) : TRUE;
      new Walk(entry.table(), seen, now, next).chain(entry.chain(), entering);
      Rule policy = entry.base().policy();
      if (!space.isEmpty(region(entering))) {
        reached.putIfAbsent(policy, region(entering));
        if (entry.attachment().policy() == Nft.NF_DROP) {
          decide(entering, Verdict.DROP, policy, now, now.shape);
        } else {
          next.with(entering, now);
        }
      }
    }
    next.with(bdd.minus(packets, entering), before);
  }

  /** The packets for which a base chain runs at all. */
  private int attached(Bytecode.Entry entry, Transit now) {
    List<String> devices = entry.attachment().devices();
    if (entry.translates()) {
      boolean destinationHook = now.hook == Hook.PREROUTING || now.hook == Hook.OUTPUT;
      boolean done = destinationHook ? now.destinationTranslated : now.sourceTranslated;
      return done || now.looped || now.stage != Stage.FIRST ? FALSE : TRUE;
    }
    if (now.hook == Hook.EGRESS) {
      return ofInterfaces(wiring.exits(now.destination), devices::contains);
    }
    return now.hook == Hook.INGRESS ? ofInterfaces(now.arrivals, devices::contains) : TRUE;
  }

  /** Given the packets of each interface, those of the interfaces whose names pass a test. */
  private int ofInterfaces(int[] packets, Predicate<String> test) {
    return IntStream.range(0, wiring.self)
        .filter(i -> test.test(wiring.name(i)))
        .map(i -> packets[i])
        .reduce(FALSE, bdd::or);
  }

  /** The way through one base chain and those that it jumps to. */
  private final class Walk {
    private final Bytecode.Table table;
    private final int seen;
    private final Transit now;
    private final Onward accepted;

    Walk(Bytecode.Table table, int seen, Transit now, Onward accepted) {
      this.table = table;
      this.seen = seen;
      this.now = now;
      this.accepted = accepted;
    }

    /** Packets that are decided are taken, so those of the set that remain have come back. */
    void chain(String name, int packets) {
      int live = packets;
      for (Bytecode.Line line : table.chain(name)) {
        for (Interpreter.Effect effect :
            interpreter.run(table, line, live, now, Partition.this::assume)) {
          int matching = bdd.and(bdd.and(effect.packets(), seen), live);
          if (space.isEmpty(region(matching))) {
            var sendable = new Region(matching, taken.subList(0, 1));
            if (!reached.containsKey(line.rule()) && !space.isEmpty(sendable)) {
              preempted.putIfAbsent(line.rule(), sendable);
            }
            continue;
          }
          reached.putIfAbsent(line.rule(), region(matching));
          apply(line, effect, matching);
          // Most rulesets decide later packets at once, and what that shadows is of no interest.
          if (now.stage != Stage.FIRST && space.isEmpty(region(live))) {
            return;
          }
          if (effect.verdict() == Nft.NFT_RETURN || effect.verdict() == Nft.NFT_GOTO) {
            live = bdd.minus(live, matching);
          }
        }
      }
    }

    private void apply(Bytecode.Line line, Interpreter.Effect effect, int matching) {
      Rule rule = line.rule();
      int shape =
          now.shape
              | space.dependence(
                  effect.packets(),
                  Field.SOURCE,
                  Field.DESTINATION,
                  Field.SOURCE_PORT,
                  Field.DESTINATION_PORT);
      switch (effect.verdict()) {
        case Nft.NF_DROP -> decide(matching, Verdict.DROP, rule, now, shape);
        case Interpreter.REJECT -> {
          rejectCodes.put(rule, line.operands().getLast().rejectCode(space.v6()));
          decide(matching, Verdict.REJECT, rule, now, shape);
        }
        case Nft.NF_ACCEPT -> {
          var next = new Transit(effect.translated() != null ? effect.translated() : now);
          next.acceptedBy = rule;
          next.shape = shape;
          accepted.with(matching, next);
        }
        case Nft.NFT_JUMP, Nft.NFT_GOTO -> chain(requireNonNull(effect.chain()), matching);
        case Nft.NFT_RETURN, Nft.NFT_CONTINUE -> {}
        default -> decide(matching, Verdict.LOST, rule, now, shape);
      }
    }
  }

  private void decide(int packets, Verdict verdict, @Nullable Rule rule, Transit now, int shape) {
    if (space.isEmpty(region(packets))) {
      return;
    }
    boolean passes = verdict == Verdict.ACCEPT;
    classes.add(
        new PacketClass(
            region(packets),
            verdict,
            rule,
            passes ? Arrays.stream(wiring.exits(now.destination)).boxed().toList() : List.of(),
            passes ? now.translation : "",
            rejectCodes.getOrDefault(rule, 0),
            now.destinationTranslated));
    takenByShape.merge(shape, packets, bdd::or);
    taken = List.copyOf(takenByShape.values());
  }

  private boolean assume(
      Bytecode.Line line, int reaching, int matched, Unvaried why, boolean likely) {
    int packets = bdd.and(reaching, matched);
    Rule rule = line.rule();
    boolean matches = why.needsAsking() ? answers.getOrDefault(rule, likely) : likely;
    if (!space.isEmpty(region(packets)) && (why == Unvaried.MEMORY || !onlyLogs(line))) {
      unvaried.putIfAbsent(rule, why);
      doubted.putIfAbsent(rule, matched);
      if (why.needsAsking()) {
        guesses.putIfAbsent(rule, new Guess(region(packets), matches));
      }
      if (why.keepsState()) {
        stateful.add(new Stateful(rule, why, region(packets)));
      }
      if (why.isErratic()) {
        erratic.add(region(packets));
      }
    }
    return matches;
  }

  private static boolean onlyLogs(Bytecode.Line line) {
    return switch (line.instructions().getLast()) {
      case Instruction.Plain plain -> plain.name().equals("log") || plain.name().equals("counter");
      case Instruction.Extension target -> target.name().endsWith("LOG");
      default -> false;
    };
  }

  private int[] decremented(int[] vector) {
    int[] less = new int[vector.length];
    int borrow = TRUE;
    for (int i = vector.length - 1; i >= 0; i--) {
      less[i] = bdd.choose(borrow, bdd.not(vector[i]), vector[i]);
      borrow = bdd.minus(borrow, vector[i]);
    }
    return less;
  }

  private Region region(int packets) {
    return new Region(packets, taken);
  }
}
