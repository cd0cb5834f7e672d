package dev.sandwall.firewall.analysis.site;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.analysis.model.Bytecode;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.lab.LabSettings;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Route;
import dev.sandwall.firewall.topology.Topology;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The network in which rules are examined when no suite describes one.
 *
 * @param settings with numbers for the users whom the rules name and this machine lacks
 * @param assumptions what was made up, in words
 */
public record Site(Topology topology, LabSettings settings, List<String> assumptions) {
  private static final int FIRST_MADE_UP_USER = 60_001;
  private static final Pattern MISSING_USER = Pattern.compile("no user or group \"([^\"]+)\"");
  private static final Pattern MISSING_INTERFACE = Pattern.compile("has no interface \"([^\"]+)\"");
  private static final Pattern DEVICES =
      Pattern.compile("devices?\\s*(?:=\\s*)?(\\{[^}]*}|\"[^\"]+\"|[\\w.@-]+)");

  /** One network for all of the rulesets, each of which is a list of files to load in order. */
  public static Site infer(List<List<Rules>> rulesets, LabSettings settings) {
    var patterns = new TreeSet<String>();
    var mentions = new Mentions();
    var users = new TreeMap<>(settings.users());
    for (List<Rules> rules : rulesets) {
      var needed = new TreeSet<String>();
      Supplier<Topology> bare =
          () ->
              Topology.of(
                  Stream.concat(Stream.of("sandwall0"), needed.stream())
                      .map(Interface::ethernet)
                      .toArray(Interface[]::new));
      try (Lab lab =
          openAdding(rules, bare, settings, users, problem -> addInterfaces(problem, needed))) {
        lab.ruleset().namedInterfaces().forEach(named -> patterns.add(named.pattern()));
        mentions.add(Bytecode.of(lab));
      }
      patterns.addAll(needed);
    }
    patterns.addAll(mentions.interfaces);
    var inference = new Inference(patterns, mentions);
    return withUsers(inference.topology(), settings, users, inference.assumptions);
  }

  /**
   * The network of a topology file, of a suite, or of a machine's saved "ip -j" output. An
   * interface with no host gets one.
   */
  public static Site read(List<Path> files, List<List<Rules>> rulesets, LabSettings settings) {
    var users = new TreeMap<>(settings.users());
    var assumptions = new ArrayList<String>();
    Topology topology = TopologyFiles.withHosts(TopologyFiles.read(files, users), assumptions);
    for (boolean v6 : List.of(false, true)) {
      List<String> lacking =
          topology.interfaces().stream()
              .filter(
                  own ->
                      own.addresses().stream()
                          .noneMatch(one -> one.v6() == v6 && !one.address().isLinkLocal()))
              .map(Interface::name)
              .toList();
      if (!lacking.isEmpty()) {
        assumptions.addFirst(
            "no "
                + (v6 ? "IPv6" : "IPv4")
                + " probe comes from "
                + String.join(", ", lacking)
                + ", for lack of such an address");
      }
    }
    LabSettings known = settings.withUsers(users);
    for (List<Rules> rules : rulesets) {
      try (Lab lab = openAdding(rules, () -> topology, known, users, _ -> false)) {
        lab.ruleset().namedInterfaces().stream()
            .filter(
                named ->
                    !named.matches("lo")
                        && topology.interfaces().stream()
                            .map(Interface::name)
                            .noneMatch(named::matches))
            .map(
                named ->
                    "no packet passes "
                        + named.pattern()
                        + ", which the rules name and the topology lacks")
            .distinct()
            .sorted()
            .forEach(assumptions::add);
      }
    }
    return withUsers(topology, known, users, assumptions);
  }

  /** A fresh lab that holds the rules. */
  public Lab open(List<Rules> rules) {
    return Lab.start(topology, settings, rules);
  }

  /** The host that sends by default: the address's owner, or one on the way back to it. */
  public String sender(@Nullable Ip source) {
    String owner = source == null ? null : topology.ownerOf(source);
    if (owner != null) {
      return owner;
    }
    var ways = new ArrayList<Route>();
    for (Interface own : topology.interfaces()) {
      own.addresses()
          .forEach(subnet -> ways.add(new Route(subnet, null, own.name(), Route.MAIN_TABLE)));
    }
    ways.addAll(topology.routes());
    return ways.stream()
        .filter(way -> source == null ? way.to().prefixLength() == 0 : way.to().contains(source))
        .max(Comparator.comparingInt(way -> way.to().prefixLength()))
        .map(way -> topology.hostsOn(topology.interfaceOf(way).name()).getFirst())
        .orElse(topology.hosts().getFirst())
        .name();
  }

  static String hostName(String interfaceName) {
    return interfaceName.equals(Topology.FIREWALL) ? interfaceName + "-host" : interfaceName;
  }

  /** Loads the rules, and tries again for as long as what they lack can be supplied. */
  private static Lab openAdding(
      List<Rules> rules,
      Supplier<Topology> topology,
      LabSettings settings,
      Map<String, Integer> users,
      Predicate<String> repairs) {
    while (true) {
      try {
        return new Site(topology.get(), settings.withUsers(users), List.of()).open(rules);
      } catch (SandwallException e) {
        String message = e.problem().message();
        boolean repaired = repairs.test(message);
        for (String name : found(MISSING_USER, message)) {
          repaired |=
              name.matches("[A-Za-z_][\\w.@-]*")
                  && users.putIfAbsent(name, FIRST_MADE_UP_USER + users.size()) == null;
        }
        if (!repaired || e.problem().kind() != Problem.Kind.RULES) {
          throw e;
        }
      }
    }
  }

  private static boolean addInterfaces(String problem, Set<String> needed) {
    var names = new ArrayList<>(found(MISSING_INTERFACE, problem));
    for (String list :
        found(DEVICES, problem.lines().skip(1).limit(1).collect(Collectors.joining()))) {
      names.addAll(found(Pattern.compile("([\\w.@-]+)"), list));
    }
    names.remove("lo");
    return needed.addAll(names);
  }

  private static List<String> found(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static Site withUsers(
      Topology topology, LabSettings settings, Map<String, Integer> users, List<String> assumed) {
    // Numbered by name, so that the order of the files does not matter.
    var numbered = new TreeMap<>(settings.users());
    var assumptions = new ArrayList<>(assumed);
    for (String name : users.keySet()) {
      if (numbered.putIfAbsent(name, FIRST_MADE_UP_USER + numbered.size()) == null) {
        assumptions.add(name + ", whom this machine lacks, has the id " + numbered.get(name));
      }
    }
    return new Site(topology, settings.withUsers(numbered), List.copyOf(assumptions));
  }
}
