package dev.sandwall.firewall.oracle;

import dev.sandwall.firewall.net.Headers;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.oracle.TraceEvent.Action;
import dev.sandwall.firewall.rules.Chain;
import dev.sandwall.firewall.rules.Hook;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Ruleset;
import dev.sandwall.linux.netlink.MalformedMessageException;
import dev.sandwall.linux.nft.Nft;
import dev.sandwall.linux.nft.TraceMessage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Sorts trace messages into journeys.
 *
 * <p>A trace id is no packet's key: the kernel reuses it for the next packet, and changes it when
 * it copies, reassembles or fragments one. So a journey begins at one of our entries, whatever its
 * id, and goes on under that id or else under its IP identification or flow label.
 */
final class JourneyAssembler {
  private final IntFunction<String> interfaceNames;
  private final Map<Integer, Journey> byId = new HashMap<>();
  private final Map<Integer, Journey> byTag = new HashMap<>();
  // A reject's answer is traced in the middle of its cause, so several visits can be open.
  private final Map<Integer, Visit> open = new HashMap<>();
  // Of IPv6 packets, the latest first.
  private final Deque<Headers> firstFragments = new ArrayDeque<>();
  private List<Journey> journeys = new ArrayList<>();
  private Ruleset ruleset = Ruleset.EMPTY;
  private @Nullable Ruleset replaced;
  private boolean rulesMayChange;

  JourneyAssembler(IntFunction<String> interfaceNames) {
    this.interfaceNames = interfaceNames;
  }

  /** Until the next {@link #take}, a trace may still be of the rules before. */
  void useRuleset(Ruleset current, boolean tracesWait) {
    replaced = tracesWait ? ruleset : null;
    ruleset = current;
  }

  /** From now on a program may add rules, so that a trace can name one that we have not read. */
  void expectUnknownRules() {
    rulesMayChange = true;
  }

  void add(TraceMessage message) {
    Probe probe = Probes.isOwnTable(message.table()) ? Probe.ofChain(message.chain()) : null;
    TraceMessage.Packet packet = message.packet();
    Visit visit = packet == null ? continued(message, probe) : begin(message, packet, probe);
    if (visit == null) {
      return;
    }
    if (probe == null && message.type() != TraceMessage.Type.CHAIN_END) {
      Rule rule = rule(message);
      visit.natPolicy = rule.kind() == Rule.Kind.POLICY && isNat(message);
      visit.matches.add(new TraceEvent.Matched(visit.hook, rule, action(message.verdict(), rule)));
    }
  }

  int size() {
    return journeys.size();
  }

  /** The journeys since this was last asked, in the order that they began. */
  List<Journey> take() {
    List<Journey> taken = journeys;
    journeys = new ArrayList<>();
    byId.clear();
    byTag.clear();
    open.clear();
    firstFragments.clear();
    replaced = null;
    return taken;
  }

  private @Nullable Visit continued(TraceMessage message, @Nullable Probe probe) {
    Journey journey = byId.get(message.id());
    Visit visit = open.get(message.id());
    // A stolen packet is gone before its headers can be traced, even in a chain's first event.
    if (journey != null
        && visit != null
        && probe == null
        && (visit.probe != null || visit.conclusion() != null)) {
      visit = new Visit(null, hook(message), visit.headers, visit.inputIndex, 0, visit.mark);
      journey.visits.add(visit);
      open.put(message.id(), visit);
    }
    return visit;
  }

  private @Nullable Visit begin(
      TraceMessage message, TraceMessage.Packet packet, @Nullable Probe probe) {
    Headers headers = headersOf(packet);
    if (headers == null) {
      // Neither IP nor ARP, so nothing that we sent.
      open.remove(message.id());
      return null;
    }
    var visit =
        new Visit(
            probe,
            probe != null ? probe.hook : hook(message),
            headers,
            packet.inputIndex(),
            packet.outputIndex(),
            message.mark());
    Integer tag = tagOf(headers);
    Journey journey = visit.isStart() ? null : find(message.id(), tag);
    if (journey == null) {
      journey = new Journey(interfaceNames, ruleset.traceSwitch() != null);
      journeys.add(journey);
      byTag.put(tag, journey);
    }
    journey.visits.add(visit);
    byId.put(message.id(), journey);
    open.put(message.id(), visit);
    return visit;
  }

  private @Nullable Headers headersOf(TraceMessage.Packet packet) {
    if (packet.network().length == 0) {
      for (Headers first : firstFragments) {
        Headers later = first.laterFragment(packet.transport());
        if (later != null) {
          return later;
        }
      }
      return null;
    }
    Headers headers = Headers.decode(packet.network(), packet.transport());
    if (headers != null && headers.fragment() && headers.flow().v6()) {
      firstFragments.addFirst(headers);
    }
    return headers;
  }

  private @Nullable Journey find(int id, Integer tag) {
    Journey sameId = byId.get(id);
    if (sameId != null && tagOf(sameId.visits.getLast().headers) == tag) {
      return sameId;
    }
    // With no journey under this tag, a rule has rewritten it.
    return tag < 0 ? null : byTag.getOrDefault(tag, sameId);
  }

  private static int tagOf(Headers headers) {
    if (headers.flow().protocol() == Protocols.ARP) {
      return -1;
    }
    return headers.tag() << 1 | (headers.flow().v6() ? 1 : 0);
  }

  /** The hook of the base chain in which a packet's first event stands. */
  private Hook hook(TraceMessage message) {
    Chain.Base base = base(message);
    if (base != null) {
      return base.hook();
    }
    requireChangeableRules(message);
    Visit before = open.get(message.id());
    return before == null ? Hook.INGRESS : before.hook;
  }

  private boolean isNat(TraceMessage message) {
    Chain.Base base = base(message);
    return base != null && base.nat();
  }

  private Chain.@Nullable Base base(TraceMessage message) {
    Chain.Base base = base(message, ruleset);
    return base == null && replaced != null ? base(message, replaced) : base;
  }

  private static Chain.@Nullable Base base(TraceMessage message, Ruleset rules) {
    Chain chain =
        rules.chain(Ruleset.familyName(message.family()), message.table(), message.chain());
    return chain == null ? null : chain.base();
  }

  private Rule rule(TraceMessage message) {
    Rule rule = rule(message, ruleset);
    Rule before = replaced == null ? null : rule(message, replaced);
    if (rule != null && before != null && !rule.equals(before)) {
      return unplaced(message, "from before or after the load");
    }
    if (rule != null) {
      return rule;
    }
    if (before != null) {
      return before;
    }
    requireChangeableRules(message);
    return unplaced(
        message,
        "that a program " + (message.type() == TraceMessage.Type.POLICY ? "set" : "added"));
  }

  private static @Nullable Rule rule(TraceMessage message, Ruleset rules) {
    if (message.type() != TraceMessage.Type.POLICY) {
      return rules.rule(
          Ruleset.familyName(message.family()), message.table(), message.ruleHandle());
    }
    Chain.Base base = base(message, rules);
    return base == null ? null : base.policy();
  }

  private static Rule unplaced(TraceMessage message, String origin) {
    boolean policy = message.type() == TraceMessage.Type.POLICY;
    return new Rule(
        Ruleset.familyName(message.family()),
        message.table(),
        message.chain(),
        message.ruleHandle(),
        policy ? Rule.Kind.POLICY : Rule.Kind.OTHER,
        null,
        (policy ? "a policy " : "a rule ") + origin);
  }

  private void requireChangeableRules(TraceMessage message) {
    if (!rulesMayChange) {
      throw new MalformedMessageException("no such rule in " + message.chain());
    }
  }

  private static Action action(int verdict, Rule rule) {
    return switch (verdict) {
      case Nft.NF_ACCEPT -> Action.ACCEPT;
      case Nft.NF_DROP -> rule.kind() == Rule.Kind.REJECT ? Action.REJECT : Action.DROP;
      case Nft.NF_QUEUE -> Action.QUEUE;
      case Nft.NF_STOLEN -> Action.STEAL;
      case Nft.NFT_JUMP -> Action.JUMP;
      case Nft.NFT_GOTO -> Action.GOTO;
      case Nft.NFT_RETURN -> Action.RETURN;
      default -> Action.CONTINUE;
    };
  }
}
