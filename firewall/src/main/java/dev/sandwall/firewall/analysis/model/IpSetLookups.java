package dev.sandwall.firewall.analysis.model;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Ranges;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.linux.netlink.IpSets;
import dev.sandwall.linux.nft.Instruction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Turns an ipset into the packets that it holds. */
final class IpSetLookups {
  /** What a match reads of a packet. Vectors are never changed, so they count by identity. */
  private record Question(int set, int dimensions, int flags, List<int[]> vectors) {}

  private final Space space;
  private final Bdd bdd;
  private final Readings readings;
  private final List<IpSets.IpSet> sets;
  private final Map<Question, Integer> known = new HashMap<>();

  IpSetLookups(Space space, Readings readings, List<IpSets.IpSet> sets) {
    this.space = space;
    this.bdd = space.bdd();
    this.readings = readings;
    this.sets = sets;
  }

  int matching(Instruction.Extension extension, Transit now) {
    IpSetMatch match = IpSetMatch.of(extension, sets);
    var question =
        new Question(
            XtMatches.structure(extension).getChar(0),
            match.dimensions(),
            match.flags(),
            List.of(
                now.source,
                now.destination,
                now.sourcePort,
                now.destinationPort,
                now.mark,
                readings.interfaceName(true, now),
                readings.interfaceName(false, now)));
    int held =
        known.computeIfAbsent(
            question,
            _ ->
                bdd.any(
                    match.members().stream().map(members -> held(members, match, now)).toList()));
    return match.negated() ? bdd.not(held) : held;
  }

  /** The member with the longest prefixes decides, so those with shorter ones are laid first. */
  private int held(List<IpSets.Member> members, IpSetMatch match, Transit now) {
    boolean hasExceptions = members.stream().anyMatch(IpSets.Member::exception);
    var layers = new TreeMap<Integer, List<IpSets.Member>>();
    for (IpSets.Member member : members) {
      if (member.values().size() <= match.dimensions()) {
        layers
            .computeIfAbsent(hasExceptions ? rank(member) : 0, _ -> new ArrayList<>())
            .add(member);
      }
    }
    int held = FALSE;
    for (List<IpSets.Member> layer : layers.values()) {
      int packets = union(layer, match, now);
      held = layer.getFirst().exception() ? bdd.minus(held, packets) : bdd.or(held, packets);
    }
    return held;
  }

  private static int rank(IpSets.Member member) {
    int rank = 0;
    for (IpSets.Value value : member.values()) {
      rank = rank << 8 | (value instanceof IpSets.Network network ? network.prefixLength() : 0);
    }
    return rank << 1 | (member.exception() ? 1 : 0);
  }

  /** Members that differ only in their first address are united in one go. */
  private int union(List<IpSets.Member> members, IpSetMatch match, Transit now) {
    int[] address = match.isSource(0) ? now.source : now.destination;
    var addresses = new HashMap<Integer, List<Ranges.Range>>();
    var all = new ArrayList<Integer>();
    for (IpSets.Member member : members) {
      int rest = TRUE;
      for (int i = 1; i < member.values().size(); i++) {
        rest = bdd.and(rest, having(member.values().get(i), match.isSource(i), now));
      }
      IpSets.Value first = member.values().getFirst();
      if (first instanceof IpSets.Network(byte[] start, int length)
          && 8 * start.length == address.length) {
        addresses
            .computeIfAbsent(rest, _ -> new ArrayList<>())
            .add(Ranges.Range.prefix(start, length));
      } else {
        all.add(bdd.and(having(first, match.isSource(0), now), rest));
      }
    }
    addresses.forEach((rest, ranges) -> all.add(bdd.and(Ranges.any(bdd, address, ranges), rest)));
    return bdd.any(all);
  }

  private int having(IpSets.Value value, boolean source, Transit now) {
    return switch (value) {
      case IpSets.Network(byte[] start, int length) -> {
        var prefix = new Cidr(Ip.of(start), length);
        yield prefix.v6() == space.v6()
            ? space.within(source ? now.source : now.destination, prefix)
            : FALSE;
      }
      case IpSets.Port port -> port(port, source ? now.sourcePort : now.destinationPort, now);
      case IpSets.Ether(byte[] mac) ->
          bdd.and(
              readings.ethernet(),
              source ? space.startsWith(now.header(Field.SOURCE_MAC), mac) : FALSE);
      case IpSets.Device(String pattern) ->
          space.startsWith(
              readings.interfaceName(source, now),
              (pattern.endsWith("*") ? pattern.substring(0, pattern.length() - 1) : pattern + '\0')
                  .getBytes(UTF_8));
      case IpSets.Mark(int mark) -> space.between(Space.swapped(now.mark), mark, mark);
      // The kernel keeps lists out of lists.
      case IpSets.Subset _ -> FALSE;
    };
  }

  private int port(IpSets.Port port, int[] number, Transit now) {
    int protocol = port.protocol();
    int is = space.between(number, port.number(), port.number());
    if (protocol == 0) {
      return bdd.and(
          bdd.or(
              readings.is(Field.PROTOCOL, Protocols.TCP, now),
              readings.is(Field.PROTOCOL, Protocols.UDP, now)),
          is);
    }
    if (Protocols.isIcmp(protocol)) {
      is =
          bdd.and(
              readings.is(Field.ICMP_TYPE, port.number() >> 8, now),
              readings.is(Field.ICMP_CODE, port.number() & 0xff, now));
    }
    return bdd.and(
        readings.is(Field.PROTOCOL, protocol, now),
        Protocols.isIcmp(protocol) || Protocols.hasPorts(protocol) ? is : TRUE);
  }
}
