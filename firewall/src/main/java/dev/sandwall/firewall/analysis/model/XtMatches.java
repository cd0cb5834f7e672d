package dev.sandwall.firewall.analysis.model;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;

import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.linux.netlink.IpSets;
import dev.sandwall.linux.nft.Instruction;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the matches of iptables, whose structures are those of linux/netfilter/xt_*.h. */
final class XtMatches {
  private static final int XT_CONNTRACK_STATE = 1 << 0;
  private static final int XT_CONNTRACK_PROTO = 1 << 1;
  private static final int XT_CONNTRACK_ORIGSRC = 1 << 2;
  private static final int XT_CONNTRACK_ORIGDST = 1 << 3;
  private static final int XT_CONNTRACK_ORIGSRC_PORT = 1 << 8;
  private static final int XT_CONNTRACK_ORIGDST_PORT = 1 << 9;
  private static final int XT_CONNTRACK_DIRECTION = 1 << 12;
  private static final int XT_CONNTRACK_STATE_ALIAS = 1 << 13;

  private final Space space;
  private final Bdd bdd;
  private final Readings readings;
  private final Wiring wiring;
  private final IpSetLookups ipsets;

  XtMatches(Wiring wiring, Readings readings, List<IpSets.IpSet> sets) {
    this.ipsets = new IpSetLookups(wiring.space, readings, sets);
    this.wiring = wiring;
    this.space = wiring.space;
    this.bdd = space.bdd();
    this.readings = readings;
  }

  static ByteBuffer structure(Instruction.Extension extension) {
    return ByteBuffer.wrap(extension.info()).order(ByteOrder.nativeOrder());
  }

  /** The packets that match, or null if probes cannot vary what it looks at. */
  @Nullable Integer match(Instruction.Extension match, Transit now) {
    ByteBuffer info = structure(match);
    return switch (match.name() + "/" + match.revision()) {
      case "comment/0" -> TRUE;
      case "udp/0" -> ports(info, info.get(8), now);
      case "tcp/0" -> info.get(8) != 0 ? null : tcp(info, now);
      case "multiport/1" -> multiport(info, now);
      case "icmp/0", "icmp6/0" -> icmp(info, now);
      case "set/4" -> IpSetMatch.isPlain(match) ? ipsets.matching(match, now) : null;
      case "conntrack/3" -> conntrack(match, now);
      case "iprange/1" ->
          bdd.and(
              addresses(match.info(), 0, now.source, info.get(64)),
              addresses(match.info(), 32, now.destination, info.get(64) >> 1));
      case "mac/0" -> {
        int[] mac = Space.constant(Arrays.copyOf(match.info(), 6));
        int same = space.between(now.header(Field.SOURCE_MAC), mac, mac);
        yield bdd.and(readings.ethernet(), negatedIf(info.getInt(8), same));
      }
      case "mark/1" ->
          negatedIf(info.get(8), masked(Space.swapped(now.mark), info.getInt(4), info.getInt(0)));
      case "connmark/1" ->
          bdd.and(
              readings.tracked(now),
              negatedIf(
                  info.get(8),
                  masked(Space.swapped(now.connectionMark), info.getInt(4), info.getInt(0))));
      case "owner/1" -> owner(info, now);
      case "addrtype/1" ->
          bdd.and(
              addressType(now.source, info.getShort(0), info.getInt(4) & 1),
              addressType(now.destination, info.getShort(2), info.getInt(4) & 2));
      case "ttl/0", "hl/0" -> hops(info.get(0), info.get(1) & 0xff, now);
      case "dscp/0" -> negatedIf(info.get(1), readings.is(Field.DSCP, info.get(0), now));
      case "pkttype/0" ->
          negatedIf(
              info.getInt(4), space.between(readings.packetType(), info.getInt(0), info.getInt(0)));
      case "rpfilter/0" ->
          (info.get(0) & 1) != 0
              ? null
              : negatedIf(info.get(0) & 8, readings.passesReversePath(now));
      default -> null;
    };
  }

  private int tcp(ByteBuffer info, Transit now) {
    int flags = masked(now.header(Field.TCP_FLAGS), info.get(9) & 0xff, info.get(10) & 0xff);
    return bdd.and(ports(info, info.get(11), now), negatedIf(info.get(11) & 4, flags));
  }

  private int ports(ByteBuffer info, int inverted, Transit now) {
    return bdd.and(
        negatedIf(inverted & 1, space.between(now.sourcePort, info.getChar(0), info.getChar(2))),
        negatedIf(
            inverted & 2, space.between(now.destinationPort, info.getChar(4), info.getChar(6))));
  }

  private int multiport(ByteBuffer info, Transit now) {
    int any = FALSE;
    int next = 0;
    while (next < info.get(1)) {
      int first = info.getChar(2 + 2 * next);
      next += info.get(32 + next) != 0 ? 2 : 1;
      int last = info.getChar(2 * next);
      // The ports are the source's (0), the destination's (1) or either's (2).
      any = bdd.or(any, info.get(0) == 1 ? FALSE : space.between(now.sourcePort, first, last));
      any = bdd.or(any, info.get(0) == 0 ? FALSE : space.between(now.destinationPort, first, last));
    }
    return negatedIf(info.get(47), any);
  }

  private int icmp(ByteBuffer info, Transit now) {
    int type = info.get(0) & 0xff;
    int codes = space.between(now.header(Field.ICMP_CODE), info.get(1) & 0xff, info.get(2) & 0xff);
    boolean anyType = type == 0xff && !space.v6();
    return negatedIf(
        info.get(3) & 1, anyType ? TRUE : bdd.and(readings.is(Field.ICMP_TYPE, type, now), codes));
  }

  private @Nullable Integer conntrack(Instruction.Extension match, Transit now) {
    ByteBuffer info = structure(match);
    int tested = info.getShort(146) & ~XT_CONNTRACK_STATE_ALIAS;
    int inverted = info.getShort(148);
    int entry = readings.tracked(now);
    int packets = TRUE;
    for (int flag = 1; flag <= tested; flag <<= 1) {
      Integer part = (tested & flag) == 0 ? Integer.valueOf(TRUE) : conntrack(flag, match, now);
      if (part == null) {
        return null;
      }
      part = negatedIf(tested & inverted & flag, part);
      // Of a packet with no entry only the state is asked, and without that it does not match.
      packets =
          bdd.and(
              packets,
              flag == XT_CONNTRACK_STATE
                  ? part
                  : bdd.choose(entry, part, has(tested, XT_CONNTRACK_STATE)));
    }
    return packets;
  }

  private @Nullable Integer conntrack(int flag, Instruction.Extension match, Transit now) {
    ByteBuffer info = structure(match);
    return switch (flag) {
      case XT_CONNTRACK_STATE -> state(info.getShort(150), now);
      case XT_CONNTRACK_PROTO -> space.is(Field.PROTOCOL, info.getShort(136));
      case XT_CONNTRACK_ORIGSRC -> prefix(match.info(), 0, Field.SOURCE);
      case XT_CONNTRACK_ORIGDST -> prefix(match.info(), 32, Field.DESTINATION);
      case XT_CONNTRACK_ORIGSRC_PORT ->
          bdd.and(
              wiring.ported(),
              space.between(space.vector(Field.SOURCE_PORT), info.getChar(138), info.getChar(154)));
      case XT_CONNTRACK_ORIGDST_PORT ->
          bdd.and(
              wiring.ported(),
              space.between(
                  space.vector(Field.DESTINATION_PORT), info.getChar(140), info.getChar(156)));
      case XT_CONNTRACK_DIRECTION -> now.stage.returns() ? FALSE : TRUE;
      default -> null;
    };
  }

  // The bits that nft lacks: SNAT 64, DNAT 128, UNTRACKED 256. INVALID is 1.
  private int state(int states, Transit now) {
    int tracked =
        Readings.state(now)
            | (now.sourceTranslated ? 64 : 0)
            | (now.destinationTranslated ? 128 : 0);
    int other = bdd.choose(readings.untracked(now), has(states, 256), has(states, 1));
    return bdd.choose(readings.tracked(now), has(states, tracked), other);
  }

  /** An address of 16 bytes is followed by its mask. */
  private int prefix(byte[] info, int offset, Field field) {
    int bytes = space.vector(field).length / 8;
    int length =
        BitSet.valueOf(Arrays.copyOfRange(info, offset + 16, offset + 16 + bytes)).cardinality();
    return space.within(
        space.vector(field),
        new Cidr(Ip.of(Arrays.copyOfRange(info, offset, offset + bytes)), length));
  }

  private int addresses(byte[] info, int offset, int[] address, int flags) {
    int[] first = Space.constant(Arrays.copyOfRange(info, offset, offset + 16));
    int[] last = Space.constant(Arrays.copyOfRange(info, offset + 16, offset + 32));
    return (flags & 1) == 0 ? TRUE : negatedIf(flags & 16, space.between(address, first, last));
  }

  private int owner(ByteBuffer info, Transit now) {
    int tested = info.get(16);
    int inverted = info.get(17);
    if (!now.fromFirewall || (tested & inverted & 4) != 0) {
      return !now.fromFirewall && tested == inverted ? TRUE : FALSE;
    }
    int user = space.between(now.header(Field.USER), info.getInt(0), info.getInt(4));
    int group = space.between(now.header(Field.GROUP), info.getInt(8), info.getInt(12));
    return bdd.and(
        (tested & 1) == 0 ? TRUE : negatedIf(inverted & 1, user),
        (tested & 2) == 0 ? TRUE : negatedIf(inverted & 2, group));
  }

  // A bit for each RTN_ type: unicast 1, local 2, broadcast 3, multicast 5.
  private int addressType(int[] address, int types, int inverted) {
    int other = bdd.choose(wiring.multicast(address), has(types, 1 << 5), has(types, 1 << 1));
    other = bdd.choose(wiring.broadcast(address), has(types, 1 << 3), other);
    return types == 0
        ? TRUE
        : negatedIf(inverted, bdd.choose(wiring.owns(address), has(types, 1 << 2), other));
  }

  // The modes are ==, !=, < and >.
  private int hops(int mode, int value, Transit now) {
    return negatedIf(mode, space.between(now.ttl, mode == 3 ? 0 : value, mode == 2 ? 255 : value));
  }

  private int masked(int[] vector, int mask, int value) {
    int[] kept = Space.constant(mask, vector.length);
    Arrays.setAll(kept, i -> bdd.and(kept[i], vector[i]));
    return space.between(kept, value, value);
  }

  private int negatedIf(int flag, int set) {
    return flag != 0 ? bdd.not(set) : set;
  }

  private static int has(int bits, int wanted) {
    return (bits & wanted) != 0 ? TRUE : FALSE;
  }
}
