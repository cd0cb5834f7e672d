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
  public record Span(BigInteger first, BigInteger last) {}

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

  /** The values of a set that depends on one field alone, in up to one more span than a number. */
  public List<Span> spans(Field field, int set, int most) {
    var spans = new ArrayList<Span>();
    addSpans(set, space.start(field), space.end(field), BigInteger.ZERO, spans, most);
    return spans;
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

  private void addSpans(
      int set, int variable, int end, BigInteger first, List<Span> spans, int most) {
    if (set == FALSE || spans.size() > most) {
      return;
    }
    if (set != TRUE) {
      addSpans(bdd.branch(set, variable, false), variable + 1, end, first, spans, most);
      int high = bdd.branch(set, variable, true);
      if (high != FALSE) {
        addSpans(high, variable + 1, end, first.setBit(end - variable - 1), spans, most);
      }
      return;
    }
    BigInteger last = first.add(BigInteger.ONE.shiftLeft(end - variable)).subtract(BigInteger.ONE);
    boolean joins = !spans.isEmpty() && spans.getLast().last.add(BigInteger.ONE).equals(first);
    spans.add(new Span(joins ? spans.removeLast().first : first, last));
  }
}
