package dev.sandwall.firewall.analysis.space;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sets of bit strings, as reduced ordered binary decision diagrams. A set is the number of its root
 * node, so equal sets have equal numbers. Nodes are never freed.
 */
public final class Bdd {
  public static final int FALSE = 0;
  public static final int TRUE = 1;

  private static final int MOST_CACHED = 1 << 20;
  private static final int IMPLIES = -1;

  /** A node is never freed, so in a budget it costs more than a step that builds none. */
  private static final int STEPS_FOR_A_NODE = 8;

  private static final class OverBudget extends RuntimeException {
    private static final long serialVersionUID = 1;

    OverBudget() {
      super(null, null, false, false);
    }
  }

  private final int[] groupOfVariable;
  private final int mostNodes;
  private final Map<Integer, Integer> complements = new HashMap<>();
  private int capacity = 1 << 14;
  private short[] variables = new short[capacity];
  private short[] groups = new short[capacity];
  private int[] lows = new int[capacity];
  private int[] highs = new int[capacity];
  private int[] unique = new int[2 * capacity];
  // Three operands and a result for each slot.
  private int[] cache = new int[4 * capacity];
  private int size = 2;
  private long stepsLeft = Long.MAX_VALUE;

  /** Each variable belongs to a group, which is one of 15 bits. The limit is a power of two. */
  Bdd(int[] groupOfVariable, int mostNodes) {
    this.mostNodes = mostNodes;
    this.groupOfVariable = groupOfVariable;
    variables[FALSE] = (short) groupOfVariable.length;
    variables[TRUE] = (short) groupOfVariable.length;
  }

  public int and(int a, int b) {
    return a < b ? choose(a, b, FALSE) : choose(b, a, FALSE);
  }

  public int or(int a, int b) {
    return a < b ? choose(a, TRUE, b) : choose(b, TRUE, a);
  }

  public int not(int a) {
    // The same large sets are asked for again and again, and must not fall out of the cache.
    return complements.computeIfAbsent(a, _ -> choose(a, FALSE, TRUE));
  }

  public int minus(int a, int b) {
    return choose(b, FALSE, a);
  }

  /** The union, by halves, which keeps the steps between small. */
  public int any(List<Integer> sets) {
    int half = sets.size() / 2;
    if (half == 0) {
      return sets.isEmpty() ? FALSE : sets.getFirst();
    }
    return or(any(sets.subList(0, half)), any(sets.subList(half, sets.size())));
  }

  /** The difference, or null if it takes more than some steps to build. */
  public @Nullable Integer minusWithin(int a, int b, int steps) {
    stepsLeft = steps;
    try {
      return minus(a, b);
    } catch (OverBudget e) {
      return null;
    } finally {
      stepsLeft = Long.MAX_VALUE;
    }
  }

  /** If-then-else, on which the other operations stand. */
  public int choose(int test, int yes, int no) {
    if (test <= TRUE || yes == no) {
      return test == FALSE ? no : yes;
    }
    if ((yes == TRUE || yes == test) && no == FALSE) {
      return test;
    }
    int known = cached(test, yes, no);
    if (known >= 0) {
      return known;
    }
    if (--stepsLeft < 0) {
      throw new OverBudget();
    }
    int top = Math.min(variables[test], Math.min(variables[yes], variables[no]));
    int low = choose(branch(test, top, false), branch(yes, top, false), branch(no, top, false));
    int high = choose(branch(test, top, true), branch(yes, top, true), branch(no, top, true));
    return remember(test, yes, no, node(top, low, high));
  }

  /** Whether all of a lies in b. It builds nothing. */
  public boolean implies(int a, int b) {
    if (a <= TRUE || b <= TRUE || a == b) {
      return a == FALSE || b == TRUE || a == b;
    }
    int known = cached(a, b, IMPLIES);
    if (known < 0) {
      int top = Math.min(variables[a], variables[b]);
      boolean holds =
          implies(branch(a, top, false), branch(b, top, false))
              && implies(branch(a, top, true), branch(b, top, true));
      known = remember(a, b, IMPLIES, holds ? TRUE : FALSE);
    }
    return known == TRUE;
  }

  /** The set with the variables of some groups left free. */
  int forget(int set, int groupMask) {
    if ((groups[set] & groupMask) == 0) {
      return set;
    }
    int operation = IMPLIES - 1;
    int known = cached(set, groupMask, operation);
    if (known >= 0) {
      return known;
    }
    int low = forget(lows[set], groupMask);
    int high = forget(highs[set], groupMask);
    boolean free = (groupOfVariable[variables[set]] & groupMask) != 0;
    return remember(
        set, groupMask, operation, free ? or(low, high) : node(variables[set], low, high));
  }

  boolean contains(int set, BitSet bits) {
    int at = set;
    while (at > TRUE) {
      at = bits.get(variables[at]) ? highs[at] : lows[at];
    }
    return at == TRUE;
  }

  /** The groups on whose variables the set depends. */
  int groups(int set) {
    return groups[set];
  }

  /** The first variable on which the set depends; past the last if there is none. */
  int variable(int set) {
    return variables[set];
  }

  /** The set, given the value of a variable that is no later than its first. */
  int branch(int set, int variable, boolean value) {
    return variables[set] != variable ? set : value ? highs[set] : lows[set];
  }

  int node(int variable, int low, int high) {
    if (low == high) {
      return low;
    }
    int slot = slotOf(variable, low, high);
    if (unique[slot] != 0) {
      return unique[slot];
    }
    stepsLeft -= STEPS_FOR_A_NODE;
    int node = size++;
    variables[node] = (short) variable;
    groups[node] = (short) (groupOfVariable[variable] | groups[low] | groups[high]);
    lows[node] = low;
    highs[node] = high;
    unique[slot] = node;
    if (size == capacity) {
      grow();
    }
    return node;
  }

  private int slotOf(int variable, int low, int high) {
    int mask = unique.length - 1;
    int slot = hash(variable, low, high) & mask;
    for (int at = unique[slot];
        at != 0 && (lows[at] != low || highs[at] != high || variables[at] != variable);
        at = unique[slot]) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private void grow() {
    if (capacity == mostNodes) {
      throw new SandwallException(
          Problem.Kind.SETUP,
          "the rules divide packets more finely than %,d decision nodes can hold"
              .formatted(mostNodes),
          "analyse fewer files at once, or shorten the largest sets");
    }
    capacity *= 2;
    variables = Arrays.copyOf(variables, capacity);
    groups = Arrays.copyOf(groups, capacity);
    lows = Arrays.copyOf(lows, capacity);
    highs = Arrays.copyOf(highs, capacity);
    unique = new int[2 * capacity];
    for (int node = 2; node < size; node++) {
      unique[slotOf(variables[node], lows[node], highs[node])] = node;
    }
    if (capacity <= MOST_CACHED) {
      cache = new int[4 * capacity];
    }
  }

  private int cached(int a, int b, int c) {
    int at = hash(a, b, c) << 2 & (cache.length - 1);
    return cache[at] == a && cache[at + 1] == b && cache[at + 2] == c ? cache[at + 3] : -1;
  }

  private int remember(int a, int b, int c, int result) {
    int at = hash(a, b, c) << 2 & (cache.length - 1);
    cache[at] = a;
    cache[at + 1] = b;
    cache[at + 2] = c;
    cache[at + 3] = result;
    return result;
  }

  private static int hash(int a, int b, int c) {
    long mixed = ((a * 0x9e37_79b9L + b) * 0x85eb_ca6bL + c) * 0x9e37_79b9_7f4a_7c15L;
    return (int) (mixed >>> 34);
  }
}
