package dev.sandwall.firewall.analysis.space;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;

import java.util.ArrayList;
import java.util.List;

/**
 * Builds the union of many ranges bit by bit, as a trie. Uniting them one by one would leave
 * several times as many nodes behind.
 */
public final class Ranges {
  /** The big-endian numbers from first to last, both included. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Range(byte[] first, byte[] last) {
    /** The bits of the start that follow the prefix are zeros. */
    public static Range prefix(byte[] start, int length) {
      byte[] last = start.clone();
      for (int i = length; i < 8 * last.length; i++) {
        last[i / 8] |= (byte) (0x80 >> i % 8);
      }
      return new Range(start, last);
    }
  }

  /** A range, with the number of leading bits in which each bound still excludes something. */
  private record Bounds(Range range, int low, int high) {}

  private Ranges() {}

  /** The packets in which the vector lies in one of the ranges, which are as wide as it is. */
  public static int any(Bdd bdd, int[] vector, List<Range> ranges) {
    var all = new ArrayList<Bounds>(ranges.size());
    for (Range range : ranges) {
      all.add(new Bounds(range, untilLast(range.first, true), untilLast(range.last, false)));
    }
    return any(bdd, vector, 0, all);
  }

  private static int any(Bdd bdd, int[] vector, int at, List<Bounds> all) {
    if (all.isEmpty()) {
      return FALSE;
    }
    var zeros = new ArrayList<Bounds>();
    var ones = new ArrayList<Bounds>();
    for (Bounds one : all) {
      if (at >= one.low && at >= one.high) {
        return TRUE;
      }
      boolean least = at < one.low && Space.bit(one.range.first, at);
      boolean most = at >= one.high || Space.bit(one.range.last, at);
      if (!least) {
        zeros.add(most ? new Bounds(one.range, one.low, 0) : one);
      }
      if (most) {
        ones.add(least ? one : new Bounds(one.range, 0, one.high));
      }
    }
    return bdd.choose(vector[at], any(bdd, vector, at + 1, ones), any(bdd, vector, at + 1, zeros));
  }

  /** How many bits there are up to the last that has a value. */
  private static int untilLast(byte[] bytes, boolean value) {
    int count = 8 * bytes.length;
    while (count > 0 && Space.bit(bytes, count - 1) != value) {
      count--;
    }
    return count;
  }
}
