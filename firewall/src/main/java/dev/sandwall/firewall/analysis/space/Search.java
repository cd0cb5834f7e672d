package dev.sandwall.firewall.analysis.space;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks for one member of a region, as like a preferred one as its leading bits allow. */
final class Search {
  private final Bdd bdd;
  private final BitSet bits;
  private final Set<List<Integer>> deadEnds = new HashSet<>();

  private Search(Bdd bdd, BitSet preferred) {
    this.bdd = bdd;
    this.bits = (BitSet) preferred.clone();
  }

  static @Nullable BitSet find(Bdd bdd, Region region, BitSet preferred) {
    int[] taken = new int[region.taken().size()];
    for (int i = 0; i < taken.length; i++) {
      taken[i] = region.taken().get(i);
    }
    var search = new Search(bdd, preferred);
    boolean found = !search.isCovered(region.set(), taken) && search.descend(region.set(), taken);
    return found ? search.bits : null;
  }

  private boolean descend(int set, int[] taken) {
    int top = bdd.variable(set);
    for (int other : taken) {
      top = Math.min(top, bdd.variable(other));
    }
    if (set == TRUE && taken.length == 0) {
      return true;
    }
    if (!deadEnds.isEmpty() && deadEnds.contains(key(set, taken))) {
      return false;
    }
    if (follow(set, taken, top)) {
      return true;
    }
    if (bdd.branch(set, top, bits.get(top)) == FALSE || !isCovered(set, taken)) {
      bits.flip(top);
      if (follow(set, taken, top)) {
        return true;
      }
      bits.flip(top);
    }
    deadEnds.add(key(set, taken));
    return false;
  }

  private boolean follow(int set, int[] taken, int variable) {
    boolean value = bits.get(variable);
    int rest = bdd.branch(set, variable, value);
    if (rest == FALSE) {
      return false;
    }
    int[] live = new int[taken.length];
    int count = 0;
    for (int other : taken) {
      int next = bdd.branch(other, variable, value);
      if (next == TRUE) {
        return false;
      }
      if (next != FALSE) {
        live[count++] = next;
      }
    }
    return descend(rest, count == live.length ? live : Arrays.copyOf(live, count));
  }

  private boolean isCovered(int set, int[] taken) {
    for (int other : taken) {
      if (bdd.implies(set, other)) {
        return true;
      }
    }
    return set == FALSE;
  }

  private static List<Integer> key(int set, int[] taken) {
    var key = new ArrayList<Integer>(taken.length + 1);
    key.add(set);
    for (int other : taken) {
      key.add(other);
    }
    return key;
  }
}
