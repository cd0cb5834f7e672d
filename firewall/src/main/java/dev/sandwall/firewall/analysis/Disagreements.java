package dev.sandwall.firewall.analysis;

import dev.sandwall.firewall.analysis.model.PacketClass;
import dev.sandwall.firewall.analysis.model.Partition;
import dev.sandwall.firewall.analysis.space.Region;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.oracle.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where two partitions predict different fates.
 *
 * @param regions each is where a class of one meets a class of the other
 * @param cut whether there are more than {@link #MOST}
 */
record Disagreements(List<Region> regions, boolean cut) {
  static final int MOST = 1_000;

  /** A class, as far as it matters to whether two rulesets differ. */
  private record Entry(int set, String fate) {}

  /**
   * A packet belongs to the first class that holds it, so two classes that both sides have in one
   * order need no comparing.
   */
  static Disagreements between(
      Space space, Partition old, Partition fresh, Function<PacketClass, String> fate) {
    Function<PacketClass, Entry> entry = one -> new Entry(one.region().set(), fate.apply(one));
    List<Entry> before = old.classes().stream().map(entry).toList();
    List<Entry> after = fresh.classes().stream().map(entry).toList();
    Set<Entry> common = commonSubsequence(before, after);
    int[] all = IntStream.range(0, after.size()).toArray();
    int[] added = Arrays.stream(all).filter(j -> !common.contains(after.get(j))).toArray();
    var regions = new ArrayList<Region>();
    for (int i = 0; i < before.size() && regions.size() <= MOST; i++) {
      Entry was = before.get(i);
      for (int j : common.contains(was) ? added : all) {
        Entry is = after.get(j);
        if (regions.size() <= MOST && !was.fate.equals(is.fate)) {
          Region both =
              space.common(old.classes().get(i).region(), fresh.classes().get(j).region());
          if (both != null) {
            regions.add(both);
          }
        }
      }
    }
    return of(regions);
  }

  /** Those of some protocols whose first packet passes on one side, and is not in dispute. */
  Disagreements among(Space space, int protocols, Partition first, Disagreements ofFirst) {
    int disputed = space.bdd().any(ofFirst.regions.stream().map(Region::set).toList());
    var open = new ArrayList<Region>();
    for (Region region : regions) {
      Region undisputed = region.with(space.bdd().and(region.set(), protocols)).less(disputed);
      for (PacketClass one : first.classes()) {
        Region both =
            one.verdict() == Verdict.ACCEPT && open.size() <= MOST
                ? space.common(undisputed, one.region())
                : null;
        if (both != null) {
          open.add(both);
        }
      }
    }
    return cut && open.size() <= MOST ? new Disagreements(open, true) : of(open);
  }

  private static Disagreements of(List<Region> found) {
    return new Disagreements(found.subList(0, Math.min(found.size(), MOST)), found.size() > MOST);
  }

  /** The longest one. Neither list holds an entry twice, so patience sorting finds it. */
  private static Set<Entry> commonSubsequence(List<Entry> before, List<Entry> after) {
    var places = new HashMap<Entry, Integer>();
    after.forEach(entry -> places.put(entry, places.size()));
    var pileTops = new TreeSet<Integer>();
    var previous = new HashMap<Integer, @Nullable Integer>();
    for (Entry entry : before) {
      Integer place = places.get(entry);
      if (place != null) {
        previous.put(place, pileTops.lower(place));
        pileTops.tailSet(place, false).pollFirst();
        pileTops.add(place);
      }
    }
    var common = new HashSet<Entry>();
    for (Integer at = pileTops.floor(after.size()); at != null; at = previous.get(at)) {
      common.add(after.get(at));
    }
    return common;
  }
}
