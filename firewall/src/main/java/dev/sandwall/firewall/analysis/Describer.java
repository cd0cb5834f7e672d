package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;

import dev.sandwall.firewall.analysis.model.Wiring;
import dev.sandwall.firewall.analysis.probe.Probe;
import dev.sandwall.firewall.analysis.probe.Witnesses;
import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Boxes;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Region;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.net.Icmp;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Mac;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.net.TcpFlag;
import dev.sandwall.firewall.topology.Topology;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Cuts a region into pieces that can each be told in a line, and finds a witness for each. */
final class Describer {
  private static final int MOST_EXACT_PIECES = 16;
  private static final int MOST_SPANS = 100;
  private static final Field[] SERVICE = {
    Field.PROTOCOL, Field.DESTINATION_PORT, Field.SOURCE_PORT, Field.ICMP_TYPE, Field.ICMP_CODE
  };

  /** Some traffic, and one of its packets. */
  record Piece(Traffic traffic, Probe witness) {}

  /**
   * Where some packets go.
   *
   * @param destinations the addresses that need no mention, since the name implies them
   */
  record Way(String name, int packets, int destinations, int exceptSenders) {}

  private record Cut(List<Map<Field, Integer>> boxes, boolean partial) {}

  private record Listing(List<Boxes.Span> spans, boolean except) {
    /**
     * Of lists that are too long to show, the one with the narrowest spans is what the rules say.
     */
    BigInteger cost(int exceptCost) {
      if (spans.size() > MOST_SPANS) {
        BigInteger mostOfAShortList = BigInteger.valueOf((long) exceptCost * (MOST_SPANS + 1));
        return spans.stream().map(Boxes.Span::size).reduce(mostOfAShortList, BigInteger::add);
      }

      return BigInteger.valueOf(except ? exceptCost * spans.size() + 1 : 2 * spans.size());
    }
  }

  private record Key(Field field, int set, int possible) {}

  private final Wiring wiring;
  private final Space space;
  private final Bdd bdd;
  private final Boxes boxes;
  private final Witnesses witnesses;
  private final int syn;
  private final int usual;
  private final int continuing;
  private final int commonProtocols;
  private final int validTypes;
  private final int steps;
  private final Map<Field, Integer> possible = new EnumMap<>(Field.class);
  private final Map<Key, Traffic.Values> described = new HashMap<>();

  /** The more regions there are to describe, the less work each may take. */
  Describer(Wiring wiring, Witnesses witnesses, int regions) {
    this.wiring = wiring;
    this.witnesses = witnesses;
    space = wiring.space();
    bdd = space.bdd();
    boxes = new Boxes(space);
    syn = space.is(Field.TCP_FLAGS, TcpFlag.bits(List.of(TcpFlag.SYN)));
    continuing = bdd.minus(space.is(Field.PROTOCOL, Protocols.TCP), syn);
    commonProtocols = space.is(Field.PROTOCOL, Protocols.TCP, Protocols.UDP);
    validTypes = bdd.or(wiring.requests(), wiring.neverTracked());
    steps = Math.clamp(1_000_000 / Math.max(1, regions), 4_000, 100_000);
    for (Field field : Field.values()) {
      possible.put(field, space.project(wiring.sendable(), field));
    }

    int ports = bdd.and(possible(Field.SOURCE_PORT), possible(Field.DESTINATION_PORT));
    usual = bdd.and(bdd.and(possible(Field.PROTOCOL), wiring.opening()), bdd.and(syn, ports));
  }

  /** Whether some of a region's packets are not TCP, or are a SYN. */
  boolean hasStarts(Region region) {
    return !space.isEmpty(region.less(continuing));
  }

  /** The pieces of the parts of a region that go some ways. */
  List<Piece> pieces(Region region, List<Way> ways) {
    boolean starts = hasStarts(region);
    Region shown = starts ? region.less(continuing) : region;
    var pieces = new ArrayList<Piece>();
    Cut cut = null;
    for (Way way : ways) {
      Region going = shown.less(bdd.not(way.packets)).less(way.exceptSenders);
      if (space.isEmpty(going)) {
        continue;
      }
      cut = cut != null ? cut : cut(region, starts);
      for (Map<Field, Integer> box : cut.boxes) {
        Probe witness = witnesses.of(inside(going, box, cut.boxes.size() > MOST_EXACT_PIECES));

        if (witness != null) {
          pieces.add(new Piece(traffic(box, way, cut.partial), witness));
        }
      }
    }
    return pieces;
  }

  /**
   * Building a box can copy a large set, which pays only if it spares many searches of that set.
   */
  private Region inside(Region region, Map<Field, Integer> box, boolean oneOfMany) {
    if (oneOfMany) {
      return region.with(bdd.and(box.values().stream().reduce(TRUE, bdd::and), region.set()));
    }
    Region inside = region;
    for (int values : box.values()) {
      inside = inside.less(bdd.not(values));
    }
    return inside;
  }

  /** Takes out what earlier rules decide, unless that is too much to build or to read. */
  private Cut cut(Region region, boolean starts) {
    int whole = starts ? bdd.and(region.set(), syn) : region.set();
    Integer exact = whole;
    for (int i = 1; exact != null && i < region.taken().size(); i++) {
      exact = bdd.minusWithin(exact, region.taken().get(i), steps);
    }
    if (exact != null) {
      List<Map<Field, Integer>> found = boxes.of(simplified(exact, starts), MOST_EXACT_PIECES);
      if (found.size() <= MOST_EXACT_PIECES) {
        return new Cut(found, false);
      }
    }
    return new Cut(
        boxes.of(simplified(whole, starts), Integer.MAX_VALUE), exact == null || exact != whole);
  }

  /** Says "all" where every packet that can start a flow is meant, if not every odd one. */
  private int simplified(int set, boolean starts) {
    if (!starts) {
      return set;
    }
    if (bdd.implies(set, commonProtocols)) {
      return space.forget(set, Field.TCP_FLAGS);
    }
    // A test of the source port would copy all source addresses, which come before it.
    int plain =
        space.dependence(set, Field.SOURCE_PORT) == 0
            ? space.forget(usual, Field.SOURCE_PORT)
            : usual;
    int anyService = space.forget(bdd.and(set, plain), SERVICE);
    boolean all = anyService != FALSE && bdd.implies(bdd.and(anyService, plain), set);
    return space.forget(all ? anyService : bdd.and(set, possible(Field.PROTOCOL)), Field.TCP_FLAGS);
  }

  private Traffic traffic(Map<Field, Integer> box, Way way, boolean partial) {
    int from =
        bdd.and(
            box.getOrDefault(Field.SENDER, TRUE),
            bdd.minus(possible(Field.SENDER), way.exceptSenders));
    var fields = new EnumMap<Field, Traffic.Values>(Field.class);
    box.forEach(
        (field, set) -> {
          int all = possible(field, from, way);
          // As "all" does, "icmp" stands for every type that conntrack does not call invalid.
          int needless = field == Field.ICMP_TYPE ? validTypes : all;
          if (field != Field.SENDER && !bdd.implies(needless, set)) {
            fields.put(field, described.computeIfAbsent(new Key(field, set, all), this::values));
          }
        });

    var senders = new ArrayList<String>();
    for (Boxes.Span span : boxes.spans(Field.SENDER, from, true, Topology.MOST_INTERFACES)) {
      IntStream.rangeClosed(span.first().intValue(), span.last().intValue())
          .mapToObj(wiring::name)
          .forEach(senders::add);
    }
    return new Traffic(space.v6(), senders, way.name, fields, partial);
  }

  /** The shortest of the ways to say it, which differ only in values that cannot occur. */
  private Traffic.Values values(Key key) {
    int own = bdd.and(wiring.owns(space.vector(Field.DESTINATION)), key.possible);
    int meant = bdd.and(key.set, key.possible);
    int wide = bdd.or(key.set, bdd.not(key.possible));
    if (key.field == Field.DESTINATION && (meant == own || meant == bdd.minus(key.possible, own))) {
      return new Traffic.Values(meant != own, List.of(Traffic.OWN_ADDRESS), false);
    }
    // A list of ICMP types reads better than the ranges around it.
    int exceptCost = key.field == Field.ICMP_TYPE ? 6 : 2;
    Comparator<Listing> shortest = Comparator.comparing(one -> one.cost(exceptCost));
    Listing best =
        Stream.of(
                listing(key.field, key.set, false),
                listing(key.field, meant, false),
                listing(key.field, wide, true),
                listing(key.field, key.set, true))
            .min(shortest)
            .orElseThrow();
    if ((key.field == Field.SOURCE || key.field == Field.DESTINATION)
        && (best.except || best.spans.size() > 1)) {
      best =
          Stream.of(
                  best,
                  listing(key.field, wholeSubnets(key, meant), false),
                  listing(key.field, wholeSubnets(key, wide), true))
              .min(shortest)
              .orElseThrow();
    }
    return values(key.field, best.spans, best.except);
  }

  /** A subnet's own and broadcast addresses, which cannot occur, go with the rest of it. */
  private int wholeSubnets(Key key, int set) {
    int whole = set;
    for (int subnet : wiring.subnets(space.vector(key.field))) {
      int hosts = bdd.and(subnet, key.possible);
      if (hosts != FALSE && bdd.implies(hosts, set)) {
        whole = bdd.or(whole, subnet);
      } else if (hosts != FALSE && bdd.and(hosts, set) == FALSE) {
        whole = bdd.minus(whole, subnet);
      }
    }
    return whole;
  }

  /** The values of a set, or those that it lacks. */
  private Listing listing(Field field, int set, boolean except) {
    return new Listing(boxes.spans(field, set, !except, MOST_SPANS), except);
  }

  private Traffic.Values values(Field field, List<Boxes.Span> spans, boolean except) {
    var items = new ArrayList<String>();
    for (Boxes.Span span : spans.subList(0, Math.min(spans.size(), MOST_SPANS))) {
      BigInteger size = span.size();
      int hostBits = size.bitLength() - 1;
      boolean named =
          field == Field.PROTOCOL || field == Field.ICMP_TYPE || field == Field.TCP_FLAGS;
      if (hostBits == 0 || (named && size.intValue() <= 8)) {
        IntStream.range(0, size.intValue())
            .forEach(i -> items.add(word(field, span.first().add(BigInteger.valueOf(i)))));
      } else if (named) {
        items.add(span.first() + "-" + span.last());
      } else if ((field == Field.SOURCE || field == Field.DESTINATION)
          && size.bitCount() == 1
          && span.first().mod(size).signum() == 0) {
        items.add(word(field, span.first()) + "/" + ((space.v6() ? 128 : 32) - hostBits));
      } else {
        items.add(word(field, span.first()) + "-" + word(field, span.last()));
      }
    }
    return new Traffic.Values(except, items, spans.size() > MOST_SPANS);
  }

  private String word(Field field, BigInteger value) {
    return switch (field) {
      case SOURCE, DESTINATION ->
          new Ip(space.v6(), value.shiftRight(64).longValue(), value.longValue()).toString();
      case PROTOCOL -> Protocols.name(value.intValue()).replace("protocol ", "");
      case ICMP_TYPE -> Icmp.name(value.intValue(), space.v6()).replace("type ", "");
      case SOURCE_MAC -> new Mac(value.longValue()).toString();
      case TCP_FLAGS ->
          value.signum() == 0
              ? "none"
              : TcpFlag.of(value.intValue()).stream()
                  .map(TcpFlag::name)
                  .collect(Collectors.joining("+"));
      default -> value.toString();
    };
  }

  private int possible(Field field) {
    return possible.getOrDefault(field, TRUE);
  }

  /** The values that some senders can give a field on a way. */
  private int possible(Field field, int senders, Way way) {
    int hosts = bdd.minus(senders, space.is(Field.SENDER, wiring.self()));
    return switch (field) {
      // The source of what the firewall sends follows from its route.
      case SOURCE -> space.project(bdd.and(wiring.sendable(), hosts), field);
      case DESTINATION ->
          bdd.and(way.destinations, space.project(bdd.and(wiring.sendable(), senders), field));
      default -> possible(field);
    };
  }
}
