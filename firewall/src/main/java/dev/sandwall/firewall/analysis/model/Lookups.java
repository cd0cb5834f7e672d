package dev.sandwall.firewall.analysis.model;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;

import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.linux.nft.InstructionReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns a set or map into the packets whose key finds each of its values. */
final class Lookups {
  /** The packets that find the data or verdict of one element, or of others just like it. */
  record Hit(int packets, InstructionReader.Element element) {}

  private final Space space;
  private final IdentityHashMap<InstructionReader.Elements, Map<List<Integer>, List<Hit>>> known =
      new IdentityHashMap<>();

  Lookups(Space space) {
    this.space = space;
  }

  /** How many bits a key has; 0 if no element tells. */
  static int keyBits(InstructionReader.Elements set) {
    return set.all().isEmpty() ? 0 : 8 * set.all().getLast().first().length;
  }

  List<Hit> hits(InstructionReader.Elements set, int[] key) {
    return known
        .computeIfAbsent(set, _ -> new HashMap<>())
        .computeIfAbsent(Arrays.stream(key).boxed().toList(), _ -> find(set, key));
  }

  private List<Hit> find(InstructionReader.Elements set, int[] key) {
    Bdd bdd = space.bdd();
    var alike = new LinkedHashMap<String, List<InstructionReader.Element>>();
    InstructionReader.Element catchAll = null;
    for (InstructionReader.Element element : set.all()) {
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
    for (List<InstructionReader.Element> elements : alike.values()) {
      int packets = bdd.any(elements.stream().map(one -> matching(one, key, lengths)).toList());
      hits.add(new Hit(packets, elements.getFirst()));
    }
    if (catchAll != null) {
      hits.add(new Hit(bdd.not(bdd.any(hits.stream().map(Hit::packets).toList())), catchAll));
    }
    hits.removeIf(hit -> hit.packets == FALSE);
    return hits;
  }

  private int matching(InstructionReader.Element element, int[] key, List<Integer> lengths) {
    int packets = TRUE;
    int start = 0;
    for (int length : lengths) {
      int end = start + length;
      int field =
          space.between(
              Arrays.copyOfRange(key, 8 * start, 8 * end),
              Space.constant(Arrays.copyOfRange(element.first(), start, end)),
              Space.constant(Arrays.copyOfRange(element.last(), start, end)));
      packets = space.bdd().and(packets, field);
      start = end;
    }
    return packets;
  }
}
