package dev.sandwall.firewall.analysis.space;

import java.util.ArrayList;
import java.util.List;

/**
 * The packets of a set that are in none of some others. The difference is not built: for thousands
 * of rules on different fields, that would take time and memory quadratic in their number.
 *
 * @param taken the first is what cannot be sent at all
 */
public record Region(int set, List<Integer> taken) {
  /** Another set, less the same others. */
  public Region with(int other) {
    return new Region(other, taken);
  }

  public Region less(int other) {
    var more = new ArrayList<>(taken);
    more.add(other);
    return new Region(set, more);
  }
}
