package dev.sandwall.firewall.analysis.space;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Cuts a set into boxes, each a choice of values for each field, which people can read. */
public final class Boxes {
  /** The values from first to last, both included. */
  public record Span(BigInteger first, BigInteger last) {
    public BigInteger size() {
      return last.subtract(first).add(BigInteger.ONE);
    }
  }

  private static final List<Field> FIELDS = List.of(Field.values());

  private final Space space;
  private final Bdd bdd;

  public Boxes(Space space) {
    this.space = space;
    this.bdd = space.bdd();
  }

  /** Disjoint boxes, up to one more than a number. A field that is absent may have any value. */
  public List<Map<Field, Integer>> of(int set, int most) {
    var boxes = new ArrayList<Map<Field, Integer>>();
    collect(set, 0, new EnumMap<>(Field.class), boxes, most);
    return boxes;
  }

  /**
   * The values inside or outside a set that depends on one field alone, in up to one more span than
   * a number.
   */
  public List<Span> spans(Field field, int set, boolean inside, int most) {
    var walk = new SpanWalk(space.end(field), inside ? TRUE : FALSE, most);
    walk.add(set, space.start(field), BigInteger.ZERO);
    return walk.spans;
  }

  private void collect(
      int set, int index, Map<Field, Integer> box, List<Map<Field, Integer>> boxes, int most) {
    if (set == TRUE) {
      boxes.add(new EnumMap<>(box));
      return;
    }
    Field field = FIELDS.get(index);
    for (var way : ways(set, space.end(field), new HashMap<>()).entrySet()) {
      if (boxes.size() <= most) {
        if (way.getValue() != TRUE) {
          box.put(field, way.getValue());
        }
        collect(way.getKey(), index + 1, box, boxes, most);
        box.remove(field);
      }
    }
  }

  /** For each set that can remain after a field, the values of the field that leave it. */
  private Map<Integer, Integer> ways(int set, int end, Map<Integer, Map<Integer, Integer>> known) {
    int variable = bdd.variable(set);
    if (variable >= end) {
      return set == FALSE ? Map.of() : Map.of(set, TRUE);
    }
    if (Integer.bitCount(bdd.groups(set)) == 1) {
      return Map.of(TRUE, set);
    }
    Map<Integer, Integer> ways = known.get(set);
    if (ways == null) {
      Map<Integer, Integer> low = ways(bdd.branch(set, variable, false), end, known);
      Map<Integer, Integer> high = ways(bdd.branch(set, variable, true), end, known);
      ways = new LinkedHashMap<>(low);
      ways.putAll(high);
      ways.replaceAll(
          (rest, _) ->
              bdd.node(variable, low.getOrDefault(rest, FALSE), high.getOrDefault(rest, FALSE)));
      known.put(set, ways);
    }
    return ways;
  }

  /** Collects, from the lowest up, the values that lead to one of the two leaves. */
  private final class SpanWalk {
    final List<Span> spans = new ArrayList<>();
    private final int end;
    private final int leaf;
    private final int most;

    SpanWalk(int end, int leaf, int most) {
      this.end = end;
      this.leaf = leaf;
      this.most = most;
    }

    void add(int set, int variable, BigInteger first) {
      if (spans.size() > most) {
        return;
      }
      if (set == leaf) {
        BigInteger last =
            first.add(BigInteger.ONE.shiftLeft(end - variable)).subtract(BigInteger.ONE);
        boolean joins = !spans.isEmpty() && spans.getLast().last.add(BigInteger.ONE).equals(first);
        spans.add(new Span(joins ? spans.removeLast().first : first, last));
      } else if (set > TRUE) {
        add(bdd.branch(set, variable, false), variable + 1, first);
        add(bdd.branch(set, variable, true), variable + 1, first.setBit(end - variable - 1));
      }
    }
  }
}
