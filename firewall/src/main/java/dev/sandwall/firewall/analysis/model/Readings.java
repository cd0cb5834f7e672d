package dev.sandwall.firewall.analysis.model;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.net.Ethernet;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.linux.nft.Instruction;
import dev.sandwall.linux.nft.Nft;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the kernel reads from a packet in transit, as vectors in the form that registers hold. */
final class Readings {
  /** In place of a bit that probes do not vary. */
  static final int UNKNOWN = -1;

  // enum nft_meta_keys and enum nft_ct_keys
  static final int META_MARK = 3;
  private static final int META_IIFGROUP = 21;
  private static final int META_OIFGROUP = 22;
  static final int CT_MARK = 3;
  private static final int META_IIF = 4;
  private static final int META_OIF = 5;
  private static final int META_IIFTYPE = 8;
  private static final int META_OIFTYPE = 9;
  private static final int META_SKUID = 10;
  private static final int META_SKGID = 11;
  private static final int META_NFPROTO = 15;
  private static final int META_L4PROTO = 16;
  private static final int META_PKTTYPE = 19;
  private static final int CT_STATE = 0;
  private static final int CT_DIRECTION = 1;
  private static final int CT_STATUS = 2;
  private static final int CT_HELPER = 6;
  private static final int CT_PROTOCOL = 10;
  private static final int CT_PROTO_SRC = 11;
  private static final int CT_PROTO_DST = 12;
  private static final int STATE_INVALID = 1;
  private static final int STATE_ESTABLISHED = 2;
  private static final int STATE_RELATED = 4;
  private static final int STATE_NEW = 8;
  private static final int STATE_UNTRACKED = 64;
  private static final Set<Integer> CT_SOURCES = Set.of(8, 19, 21);
  private static final Set<Integer> CT_DESTINATIONS = Set.of(9, 20, 22);

  /**
   * A vector, or null if probes do not vary it.
   *
   * @param present the packets that have it; for the others the rule does not match
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Reading(int @Nullable [] vector, int present) {
    static final Reading NONE = new Reading(null, TRUE);

    static Reading of(int[] vector) {
      return new Reading(vector, TRUE);
    }
  }

  private record Attribute(int key, List<Integer> interfaces) {}

  private final Wiring wiring;
  private final Space space;
  private final Bdd bdd;
  private final Map<String, Integer> indexes;
  private final Map<Attribute, int[]> attributes = new HashMap<>();

  private final int ported;
  private final int icmp;
  private final int neverTracked;

  Readings(Wiring wiring, Map<String, Integer> indexes) {
    this.wiring = wiring;
    this.space = wiring.space;
    this.bdd = space.bdd();
    this.indexes = indexes;

    ported = wiring.ported();
    icmp = wiring.icmp();
    neverTracked = bdd.and(icmp, wiring.neverTracked());
  }

  static int[] unknown(int bits) {
    int[] vector = new int[bits];
    Arrays.fill(vector, UNKNOWN);
    return vector;
  }

  static int[] hostOrder(long value, int bits) {
    return Space.swapped(Space.constant(value, bits));
  }

  /** The transport header is ICMP's if the rule has matched nothing else so far. */
  Reading payload(Instruction.Payload load, Transit now, int matched) {
    int[] header = unknown(8 * 40);
    int present = TRUE;
    if (load.base() == 0) {
      put(header, 48, now.header(Field.SOURCE_MAC));
      put(header, 96, etherType());
      present = ethernet();
    } else if (load.base() == 1) {
      boolean v6 = space.v6();
      put(header, 0, v6 ? Space.constant(0x600, 12) : Space.constant(0x4500, 16));
      put(header, v6 ? 4 : 8, now.header(Field.DSCP));
      put(header, v6 ? 48 : 72, now.header(Field.PROTOCOL));
      put(header, v6 ? 56 : 64, now.ttl);
      put(header, v6 ? 64 : 96, now.source);
      put(header, v6 ? 192 : 128, now.destination);
    } else if (load.base() == 2 && (now.stage == Stage.ERROR || bdd.implies(matched, icmp))) {
      put(header, 0, now.header(Field.ICMP_TYPE));
      put(header, 8, now.header(Field.ICMP_CODE));
    } else if (load.base() == 2 && load.offset() < 4) {
      put(header, 0, now.sourcePort);
      put(header, 16, now.destinationPort);
      present = ported;
    } else if (load.base() == 2 && bdd.implies(matched, space.is(Field.PROTOCOL, Protocols.TCP))) {
      put(header, 96, Space.constant(0x50, 8));
      put(header, 104, now.header(Field.TCP_FLAGS));
    }
    int end = 8 * (load.offset() + load.length());
    return new Reading(
        end > header.length
            ? unknown(8 * load.length())
            : Arrays.copyOfRange(header, 8 * load.offset(), end),
        present);
  }

  Reading meta(int key, Transit now) {
    return switch (key) {
      case Nft.NFT_META_PROTOCOL -> Reading.of(etherType());
      case META_MARK -> Reading.of(now.mark);
      case META_IIF, Nft.NFT_META_IIFNAME, META_IIFTYPE, META_IIFGROUP -> ofInterface(key, in(now));
      case META_OIF, Nft.NFT_META_OIFNAME, META_OIFTYPE, META_OIFGROUP ->
          ofInterface(key - 1, out(now));
      case META_SKUID, META_SKGID ->
          new Reading(
              Space.swapped(now.header(key == META_SKUID ? Field.USER : Field.GROUP)),
              now.fromFirewall && !now.looped ? TRUE : FALSE);
      case META_NFPROTO ->
          Reading.of(Space.constant(space.v6() ? Nft.NFPROTO_IPV6 : Nft.NFPROTO_IPV4, 8));
      case META_L4PROTO -> Reading.of(now.header(Field.PROTOCOL));
      case META_PKTTYPE -> Reading.of(packetType());
      default -> Reading.NONE;
    };
  }

  Reading conntrack(int key, int direction, Transit now) {
    int entry = tracked(now);
    if (key == CT_STATE) {
      int[] other =
          space.choose(
              untracked(now), hostOrder(STATE_UNTRACKED, 32), hostOrder(STATE_INVALID, 32));
      return Reading.of(space.choose(entry, hostOrder(state(now), 32), other));
    }
    boolean reply = direction != 0;

    int[] vector =
        switch (key) {
          case CT_DIRECTION -> Space.constant(now.stage.returns() ? 1 : 0, 8);
          case CT_STATUS ->
              hostOrder(
                  (now.sourceTranslated ? 0x10 : 0) | (now.destinationTranslated ? 0x20 : 0), 32);
          case CT_MARK -> now.connectionMark;
          case CT_HELPER -> new int[128];
          case CT_PROTOCOL -> space.vector(Field.PROTOCOL);
          case CT_PROTO_SRC -> reply ? now.destinationPort : space.vector(Field.SOURCE_PORT);
          case CT_PROTO_DST -> reply ? now.sourcePort : space.vector(Field.DESTINATION_PORT);
          default -> null;
        };
    if (CT_SOURCES.contains(key)) {
      vector = reply ? now.destination : space.vector(Field.SOURCE);
    } else if (CT_DESTINATIONS.contains(key)) {
      vector = reply ? now.source : space.vector(Field.DESTINATION);
    }
    return new Reading(vector, entry);
  }

  // Results: oif 1, oifname 2, type 3. Flags: saddr 1, iif 8, oif 16, present 32.
  Reading fib(int result, int flags, Transit now) {
    int[] address = (flags & 1) != 0 ? now.source : now.destination;
    if (result == 3) {
      int[] type = hostOrder(1, 32);
      type = space.choose(wiring.multicast(address), hostOrder(5, 32), type);
      type = space.choose(wiring.broadcast(address), hostOrder(3, 32), type);
      return Reading.of(space.choose(wiring.owns(address), hostOrder(2, 32), type));
    }
    int[] ways =
        (flags & 24) == 0
            ? wiring.exits(address)
            : agreeing(address, (flags & 8) != 0 ? in(now) : out(now));
    if ((flags & 32) != 0) {
      return Reading.of(space.choose(union(ways), hostOrder(1, 32), new int[32]));
    }
    return ofInterface(result == 1 ? META_IIF : Nft.NFT_META_IIFNAME, ways);
  }

  /** The packets whose source is routed back through the interface that they came in by. */
  int passesReversePath(Transit now) {
    return union(agreeing(now.source, in(now)));
  }

  /** The packets whose field was sent with a value. */
  int is(Field field, int value, Transit now) {
    return space.between(now.header(field), value, value);
  }

  /** The name of the interface that packets came in by, or of the one that they leave by. */
  int[] interfaceName(boolean in, Transit now) {
    return requireNonNull(meta(in ? Nft.NFT_META_IIFNAME : Nft.NFT_META_OIFNAME, now).vector());
  }

  /** The state of tracked packets, as a bit that nft and iptables share. */
  static int state(Transit now) {
    return switch (now.stage) {
      case FIRST -> STATE_NEW;
      case ANSWER, SEQUEL -> STATE_ESTABLISHED;
      case ERROR -> STATE_RELATED;
    };
  }

  /** The packets that have a conntrack entry. */
  int tracked(Transit now) {
    return now.beforeConntrack ? FALSE : bdd.minus(wiring.tracked(), now.untracked);
  }

  int untracked(Transit now) {
    return now.beforeConntrack ? now.untracked : bdd.or(now.untracked, neverTracked);
  }

  int ethernet() {
    return wiring.senders(own -> !own.tunnel());
  }

  int[] packetType() {
    int[] destination = space.vector(Field.DESTINATION);
    int[] type = space.choose(wiring.multicast(destination), Space.constant(2, 8), new int[8]);
    return space.choose(wiring.broadcast(destination), Space.constant(1, 8), type);
  }

  private int[] agreeing(int[] address, int[] interfaces) {
    int[] ways = wiring.exits(address).clone();
    for (int i = 0; i < ways.length; i++) {
      ways[i] = bdd.and(ways[i], interfaces[i]);
    }
    return ways;
  }

  private int union(int[] sets) {
    return Arrays.stream(sets).reduce(FALSE, bdd::or);
  }

  private int[] in(Transit now) {
    int[] packets = now.fromFirewall ? new int[wiring.self + 1] : now.arrivals.clone();
    packets[wiring.self] = now.looped ? TRUE : FALSE;
    return packets;
  }

  private int[] out(Transit now) {
    return now.isRouted() ? wiring.exits(now.destination) : new int[wiring.self + 1];
  }

  /** An attribute, by its key for the input interface, given the packets of each interface. */
  private Reading ofInterface(int key, int[] packets) {
    int[] vector =
        attributes.computeIfAbsent(
            new Attribute(key, Arrays.stream(packets).boxed().toList()),
            _ -> {
              int[] merged = new int[attribute(key, wiring.self).length];
              for (int i = 0; i < packets.length; i++) {
                merged = space.choose(packets[i], attribute(key, i), merged);
              }
              return merged;
            });
    return new Reading(vector, key == META_IIFTYPE || key == META_IIFGROUP ? union(packets) : TRUE);
  }

  private int[] attribute(int key, int number) {
    Interface own = number == wiring.self ? null : wiring.topology.interfaces().get(number);
    return switch (key) {
      case META_IIF -> hostOrder(own == null ? 1 : indexes.getOrDefault(own.name(), 0), 32);
      // ARPHRD_LOOPBACK, ARPHRD_NONE and ARPHRD_ETHER
      case META_IIFTYPE -> hostOrder(own == null ? 772 : own.tunnel() ? 0xfffe : 1, 16);
      case META_IIFGROUP -> hostOrder(own == null ? 0 : own.devgroup(), 32);
      default ->
          Space.constant(Arrays.copyOf((own == null ? "lo" : own.name()).getBytes(UTF_8), 16));
    };
  }

  private int[] etherType() {
    return Space.constant(space.v6() ? Ethernet.IPV6 : Ethernet.IPV4, 16);
  }

  private static void put(int[] header, int bit, int[] vector) {
    System.arraycopy(vector, 0, header, bit, vector.length);
  }
}
