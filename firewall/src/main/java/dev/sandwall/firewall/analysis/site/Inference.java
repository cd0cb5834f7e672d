package dev.sandwall.firewall.analysis.site;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.rules.Hook;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Route;
import dev.sandwall.firewall.topology.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes up a network in which the rules' interfaces exist and their addresses can be reached. */
final class Inference {
  private static final int MOST_ADDRESSES = 10_000;
  private static final int MOST_LISTED = 6;
  private static final Pattern UPLINK_NAME = Pattern.compile("(?i)wan.*|ppp.*|ext.*|uplink.*");
  private static final List<Cidr> PRIVATE =
      prefixes("10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7");
  private static final List<Cidr> SPECIAL =
      prefixes("0.0.0.0/8 127.0.0.0/8 224.0.0.0/3 ::/8 fe80::/10 ff00::/8");

  // The result must not depend on the order of the files, so that "explain" can repeat it.
  private static final Comparator<Cidr> WIDEST_FIRST =
      Comparator.comparingInt(Cidr::prefixLength)
          .thenComparing(cidr -> cidr.address().bytes(), Arrays::compareUnsigned);

  final List<String> assumptions = new ArrayList<>();
  private final Mentions mentions;
  private final List<String> names = new ArrayList<>();
  private final Map<String, String> byPattern = new HashMap<>();
  private final Map<String, Integer> groups = new HashMap<>();
  private final Map<Cidr, String> behind = new LinkedHashMap<>();
  private final SortedSet<Integer> lengths = new TreeSet<>();
  private final Map<Ip, String> own = new LinkedHashMap<>();
  private final String uplink;

  /** The patterns are names of interfaces, or their starts followed by "*". */
  Inference(SortedSet<String> patterns, Mentions mentions) {
    this.mentions = mentions;
    for (String pattern : patterns) {
      String name =
          pattern.endsWith("*")
              ? unused(pattern.substring(0, pattern.length() - 1), patterns)
              : pattern;
      if (!pattern.equals("*") && canName(name)) {
        names.add(name);
        byPattern.put(pattern, name);
      }
    }
    for (int group : mentions.groups.tailSet(1)) {
      names.add(unused("group" + group + "-", patterns));
      groups.put(names.getLast(), group);
    }
    List<String> named = List.copyOf(names);
    String stem =
        Stream.of("other", "x", "q")
            .filter(one -> !matchesAny(one + "0", patterns))
            .findFirst()
            .orElse("z");
    do {
      names.add(unused(stem, patterns));
    } while (mentions.routes && names.size() < 2);
    if (names.size() > Topology.MOST_INTERFACES) {
      throw SandwallException.badInput(
          "the rules name %d interfaces, and an inferred network has room for %d"
              .formatted(named.size(), Topology.MOST_INTERFACES - 1),
          "describe those that matter with --topology");
    }
    assumptions.add(
        "interfaces: "
            + (named.isEmpty() ? "" : some(named) + " from the rules, and ")
            + String.join(" and ", names.subList(named.size(), names.size()))
            + ", which no rule names; each interface has one host of the same name");
    uplink =
        Stream.concat(
                mentions.masqueraded.stream().filter(byPattern::containsKey).map(byPattern::get),
                named.stream().filter(UPLINK_NAME.asMatchPredicate()))
            .findFirst()
            .orElse(names.get(named.size()));
    names.remove(uplink);
    names.addFirst(uplink);
    assumptions.add(
        "the n-th interface has 198.18.n.1/24 and 2001:db8:n::1/64, and default routes lead out of "
            + uplink);
    placeOwnAddresses();
    if (mentions.routes) {
      placeNetworks();
    } else if (names.size() > 1) {
      assumptions.add("the firewall does not forward, since it has no forward chain and no NAT");
    }
    if (own.size() == MOST_ADDRESSES || behind.size() == MOST_ADDRESSES) {
      assumptions.addFirst(
          "only the first %,d addresses that the rules name have a place"
              .formatted(MOST_ADDRESSES));
    }
  }

  Topology topology() {
    var interfaces = new ArrayList<Interface>();
    var hosts = new ArrayList<Host>();
    for (String name : names) {
      var addresses = new ArrayList<>(List.of(onLink(name, false, 1), onLink(name, true, 1)));
      addresses.add(Cidr.parse("fe80::1/64"));
      keysOf(own, name).forEach(address -> addresses.add(new Cidr(address, address.bits())));
      interfaces.add(
          new Interface(
              name, addresses, Interface.DEFAULT_MTU, null, groups.getOrDefault(name, 0), false));
      hosts.add(
          new Host(
              Site.hostName(name),
              name,
              List.of(onLink(name, false, 2), onLink(name, true, 2)),
              Host.DEFAULT_DEVICE,
              null));
    }
    var routes =
        new ArrayList<>(List.of(route(Cidr.all(false), uplink), route(Cidr.all(true), uplink)));
    behind.forEach((prefix, name) -> routes.add(route(prefix, name)));
    var sysctl = new LinkedHashMap<String, String>();
    if (!mentions.routes && names.size() > 1) {
      sysctl.put("net.ipv4.conf.all.forwarding", "0");
      sysctl.put("net.ipv6.conf.all.forwarding", "0");
    }
    return new Topology(Topology.Kind.OWN, interfaces, hosts, routes, sysctl);
  }

  /** A destination that only the input hook asks about must be the firewall's own. */
  private void placeOwnAddresses() {
    var forwarded = new HashSet<Cidr>();
    sorted(mentions.destinations)
        .filter(one -> one.hook() == Hook.FORWARD)
        .forEach(one -> forwarded.add(one.prefix()));
    for (Mentions.Mention mention : sorted(mentions.destinations).toList()) {
      Cidr prefix = mention.prefix();
      Ip first = prefix.address();
      boolean single = prefix.prefixLength() == first.bits();
      Ip address =
          single || !first.equals(prefix.network())
              ? first
              : new Ip(first.v6(), first.high(), first.low() + 1);
      if (mention.hook() == Hook.INPUT
          && !(single && forwarded.contains(prefix))
          && isOrdinary(address)
          && own.size() < MOST_ADDRESSES) {
        own.putIfAbsent(address, byPattern.getOrDefault(mention.in(), uplink));
      }
    }
    if (!own.isEmpty()) {
      assumptions.add(
          "the firewall also has " + some(own.keySet()) + ", which its input rules name");
    }
  }

  /** The surest hints come first, and a prefix stays where it was first put. */
  private void placeNetworks() {
    sorted(mentions.destinations).forEach(one -> place(one.prefix(), byPattern.get(one.out())));
    sorted(mentions.sources)
        .filter(one -> !uplink.equals(byPattern.get(one.in())))
        .forEach(one -> place(one.prefix(), byPattern.get(one.in())));
    Stream<Cidr> inner =
        Stream.concat(
            sorted(mentions.destinations)
                .filter(one -> one.hook() == Hook.FORWARD)
                .filter(one -> isPrivate(one.prefix()) || uplink.equals(byPattern.get(one.in())))
                .map(Mentions.Mention::prefix),
            sorted(mentions.sources)
                .filter(one -> isPrivate(one.prefix()) && uplink.equals(byPattern.get(one.out())))
                .map(Mentions.Mention::prefix));
    Stream.concat(inner, mentions.natTargets.stream())
        .sorted(WIDEST_FIRST)
        .forEachOrdered(
            prefix -> place(widened(prefix), placeOf(prefix) == null ? names.get(1) : null));
    for (String name : names) {
      List<Cidr> networks = keysOf(behind, name);
      if (!networks.isEmpty()) {
        assumptions.add("behind " + name + ": " + some(networks));
      }
    }
  }

  private void place(Cidr prefix, @Nullable String name) {
    if (name != null
        && prefix.prefixLength() > 0
        && isOrdinary(prefix.address())
        && !name.equals(placeOf(prefix))
        && behind.size() < MOST_ADDRESSES) {
      behind.putIfAbsent(new Cidr(prefix.network(), prefix.prefixLength()), name);
      lengths.add(prefix.prefixLength());
    }
  }

  private @Nullable String placeOf(Cidr prefix) {
    for (int length : lengths.headSet(prefix.prefixLength() + 1).reversed()) {
      String name = behind.get(new Cidr(prefix.address().masked(length), length));
      if (name != null) {
        return name;
      }
    }
    return null;
  }

  private Route route(Cidr to, String name) {
    return new Route(to, onLink(name, to.v6(), 2).address(), null, Route.MAIN_TABLE);
  }

  private Cidr onLink(String name, boolean v6, int host) {
    int number = names.indexOf(name) + 1;
    return Cidr.parse(
        v6 ? "2001:db8:" + number + "::" + host + "/64" : "198.18." + number + "." + host + "/24");
  }

  private boolean isOrdinary(Ip address) {
    return SPECIAL.stream().noneMatch(special -> special.contains(address)) && !isOnLink(address);
  }

  private boolean isOnLink(Ip address) {
    boolean near =
        address.v6() ? address.high() >>> 32 == 0x2001_0db8L : address.low() >>> 16 == 0xc612;
    return near
        && names.stream()
            .anyMatch(
                name ->
                    Stream.of(1, 2)
                        .anyMatch(
                            host -> onLink(name, address.v6(), host).address().equals(address)));
  }

  private String unused(String stem, Set<String> patterns) {
    String name = stem + 0;
    for (int number = 1; patterns.contains(name) || names.contains(name); number++) {
      name = stem + number;
    }
    return name.length() > 15 ? stem : name;
  }

  private static boolean matchesAny(String name, Set<String> patterns) {
    return patterns.stream()
        .anyMatch(
            one ->
                one.length() > 1
                    && one.endsWith("*")
                    && name.startsWith(one.substring(0, one.length() - 1)));
  }

  private boolean canName(String name) {
    try {
      return !names.contains(Interface.ethernet(name).name());
    } catch (SandwallException noInterfaceHasSuchAName) {
      return false;
    }
  }

  /** One route for a private block stands for any number of its hosts. */
  private static Cidr widened(Cidr prefix) {
    return PRIVATE.stream()
        .filter(block -> block.contains(prefix.address()))
        .findFirst()
        .orElse(prefix);
  }

  private static boolean isPrivate(Cidr prefix) {
    return PRIVATE.stream().anyMatch(block -> block.contains(prefix.address()));
  }

  private static Stream<Mentions.Mention> sorted(List<Mentions.Mention> all) {
    return all.stream()
        .sorted(
            Comparator.comparing(Mentions.Mention::prefix, WIDEST_FIRST)
                .thenComparing(one -> one.in() + " " + one.out()));
  }

  private static <K> List<K> keysOf(Map<K, String> places, String name) {
    return places.keySet().stream().filter(key -> name.equals(places.get(key))).toList();
  }

  private static String some(Collection<?> all) {
    return all.stream().limit(MOST_LISTED).map(String::valueOf).collect(Collectors.joining(", "))
        + (all.size() > MOST_LISTED ? " and " + (all.size() - MOST_LISTED) + " more" : "");
  }

  private static List<Cidr> prefixes(String text) {
    return Arrays.stream(text.split(" ", -1)).map(Cidr::parse).toList();
  }
}
