package dev.sandwall.firewall.analysis.model;

import dev.sandwall.linux.netlink.IpSets;
import dev.sandwall.linux.nft.Instruction;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/**
 * The "--match-set" of iptables, as struct xt_set_info_match_v4 holds it.
 *
 * @param members those of the set or, for a list of sets, of each set in it
 * @param flags bit 0 inverts, and bit n is set if the n-th dimension is the source's
 */
public record IpSetMatch(List<List<IpSets.Member>> members, int dimensions, int flags) {
  private static final int RETURN_NOMATCH = 1 << 7;

  public static boolean isOne(Instruction instruction) {
    return instruction instanceof Instruction.Extension match
        && !match.target()
        && match.name().equals("set");
  }

  public static IpSetMatch of(Instruction.Extension match, List<IpSets.IpSet> all) {
    ByteBuffer info = XtMatches.structure(match);
    IpSets.IpSet set =
        all.stream().filter(one -> one.index() == info.getChar(0)).findFirst().orElseThrow();
    boolean isList =
        !set.members().isEmpty()
            && set.members().getFirst().values().getFirst() instanceof IpSets.Subset;
    Stream<IpSets.IpSet> sets =
        isList ? all.stream().filter(one -> holds(set, one)) : Stream.of(set);
    return new IpSetMatch(
        sets.map(IpSets.IpSet::members).toList(), info.get(2), info.get(3) & 0xff);
  }

  /** Whether it asks for membership alone, and not for counters or exceptions too. */
  static boolean isPlain(Instruction.Extension match) {
    byte[] info = match.info();
    return match.revision() == 4
        && (info[3] & RETURN_NOMATCH) == 0
        && info[16] == 0
        && info[32] == 0;
  }

  public boolean negated() {
    return (flags & 1) != 0;
  }

  /** Dimensions count from 0. */
  public boolean isSource(int dimension) {
    return (flags >> (dimension + 1) & 1) != 0;
  }

  private static boolean holds(IpSets.IpSet list, IpSets.IpSet set) {
    return list.members()
        .contains(new IpSets.Member(List.of(new IpSets.Subset(set.name())), false));
  }
}
