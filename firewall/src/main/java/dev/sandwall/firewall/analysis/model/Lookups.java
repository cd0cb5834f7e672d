package dev.sandwall.firewall.analysis.model;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;

import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Ranges;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.linux.nft.SetReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns a set or map into the packets whose key finds each of its values. */
final class Lookups {
  /** The packets that find the data or verdict of one element, or of others just like it. */
  record Hit(int packets, SetReader.Element element) {}

  private final Space space;
  private final IdentityHashMap<SetReader.Elements, Map<List<Integer>, List<Hit>>> known =
      new IdentityHashMap<>();

  Lookups(Space space) {
    this.space = space;
  }

  /** How many bits a key has; 0 if no element tells. */
  static int keyBits(SetReader.Elements set) {
    return set.all().isEmpty() ? 0 : 8 * set.all().getLast().first().length;
  }

  List<Hit> hits(SetReader.Elements set, int[] key) {
    return known
        .computeIfAbsent(set, _ -> new HashMap<>())
        .computeIfAbsent(Arrays.stream(key).boxed().toList(), _ -> find(set, key));
  }

  private List<Hit> find(SetReader.Elements set, int[] key) {
    Bdd bdd = space.bdd();
    var alike = new LinkedHashMap<String, List<SetReader.Element>>();
    SetReader.Element catchAll = null;
    for (SetReader.Element element : set.all()) {
      if (element.first().length == 0) {
        catchAll = element;
      } else {
        String value = element.verdict() + Arrays.toString(element.data());
        alike.computeIfAbsent(value, _ -> new ArrayList<>()).add(element);
      }
    }
    List<Integer> lengths =
        set.fieldLengths().size() > 1 ? set.fieldLengths() : List.of(key.length / 8);
    var hits = new ArrayList<Hit>();
    for (List<SetReader.Element> elements : alike.values()) {
      hits.add(new Hit(union(elements, key, lengths), elements.getFirst()));
    }
    if (catchAll != null) {
      hits.add(new Hit(bdd.not(bdd.any(hits.stream().map(Hit::packets).toList())), catchAll));
    }
    hits.removeIf(hit -> hit.packets == FALSE);
    return hits;
  }

  /** Elements that differ only in their longest field are united in one go. */
  private int union(List<SetReader.Element> elements, int[] key, List<Integer> lengths) {
    Bdd bdd = space.bdd();
    int longest = lengths.indexOf(Collections.max(lengths));
    int[] starts = new int[lengths.size() + 1];
    for (int i = 0; i < lengths.size(); i++) {
      starts[i + 1] = starts[i] + lengths.get(i);
    }
    var byRest = new HashMap<Integer, List<Ranges.Range>>();
    for (SetReader.Element element : elements) {
      int rest = TRUE;
      for (int i = 0; i < lengths.size(); i++) {
        if (i != longest) {
          rest =
              bdd.and(rest, any(key, starts[i], List.of(range(element, starts[i], starts[i + 1]))));
        }
      }
      byRest
          .computeIfAbsent(rest, _ -> new ArrayList<>())
          .add(range(element, starts[longest], starts[longest + 1]));
    }
    var all = new ArrayList<Integer>();
    byRest.forEach((rest, ranges) -> all.add(bdd.and(rest, any(key, starts[longest], ranges))));
    return bdd.any(all);
  }

  private int any(int[] key, int start, List<Ranges.Range> ranges) {
    int end = start + ranges.getFirst().first().length;
    return Ranges.any(space.bdd(), Arrays.copyOfRange(key, 8 * start, 8 * end), ranges);
  }

  private static Ranges.Range range(SetReader.Element element, int start, int end) {
    return new Ranges.Range(
        Arrays.copyOfRange(element.first(), start, end),
        Arrays.copyOfRange(element.last(), start, end));
  }
}
