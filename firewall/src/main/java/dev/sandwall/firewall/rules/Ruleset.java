package dev.sandwall.firewall.rules;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.linux.nft.Nft;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The user's rules as the kernel held them at one moment, each with its source. */
public final class Ruleset {
  public static final Ruleset EMPTY = new Ruleset(List.of(), List.of(), Ports.NONE, null);

  /**
   * An interface that a rule or chain names.
   *
   * @param pattern a name, or the start of one followed by "*"
   */
  public record NamedInterface(String pattern, Rule rule) {
    public boolean matches(String name) {
      return pattern.endsWith("*")
          ? name.startsWith(pattern.substring(0, pattern.length() - 1))
          : name.equals(pattern);
    }
  }

  private record Table(String family, Map<String, Chain> chains, Map<Long, Rule> rules) {}

  private final List<Chain> chains;
  private final List<NamedInterface> namedInterfaces;
  private final Ports natPorts;
  private final @Nullable Rule traceSwitch;
  // By name: families may share one.
  private final Map<String, List<Table>> tables = new HashMap<>();
  private int ruleCount;

  Ruleset(
      List<Chain> chains,
      List<NamedInterface> namedInterfaces,
      Ports natPorts,
      @Nullable Rule traceSwitch) {
    this.natPorts = natPorts;
    this.chains = List.copyOf(chains);
    this.namedInterfaces = List.copyOf(namedInterfaces);
    this.traceSwitch = traceSwitch;
    for (Chain chain : chains) {
      Table table = table(chain.family(), chain.table());
      if (table == null) {
        table = new Table(chain.family(), new HashMap<>(), new HashMap<>());
        tables.computeIfAbsent(chain.table(), _ -> new ArrayList<>()).add(table);
      }
      table.chains.put(chain.name(), chain);
      for (Rule rule : chain.rules()) {
        table.rules.put(rule.handle(), rule);
        ruleCount++;
      }
    }
  }

  public static String familyName(int family) {
    return switch (family) {
      case Nft.NFPROTO_INET -> "inet";
      case Nft.NFPROTO_IPV4 -> "ip";
      case Nft.NFPROTO_IPV6 -> "ip6";
      case Nft.NFPROTO_ARP -> "arp";
      case Nft.NFPROTO_NETDEV -> "netdev";
      case Nft.NFPROTO_BRIDGE -> "bridge";
      default -> "family " + family;
    };
  }

  public List<Chain> chains() {
    return chains;
  }

  public int ruleCount() {
    return ruleCount;
  }

  public List<NamedInterface> namedInterfaces() {
    return namedInterfaces;
  }

  /**
   * Refuses rules for any other interface: they never match, so DROPs pass for the wrong reason.
   */
  public void requireOnly(List<String> defaultInterfaces) {
    for (NamedInterface named : namedInterfaces) {
      if (!named.matches("lo") && defaultInterfaces.stream().noneMatch(named::matches)) {
        throw new SandwallException(
            new Problem(
                Problem.Kind.RULES,
                named.rule().location(),
                "the rules name the interface \""
                    + named.pattern()
                    + "\", which the default topology lacks",
                "describe your interfaces under \"topology\", or say \"topology: simple\" to test without it"));
      }
    }
  }

  /** The ports that NAT rules name as targets. */
  public Ports natPorts() {
    return natPorts;
  }

  /** A rule that can turn a packet's trace off, if there is one. */
  public @Nullable Rule traceSwitch() {
    return traceSwitch;
  }

  public @Nullable Chain chain(String family, String table, String name) {
    Table found = table(family, table);
    return found == null ? null : found.chains.get(name);
  }

  public @Nullable Rule rule(String family, String table, long handle) {
    Table found = table(family, table);
    return found == null ? null : found.rules.get(handle);
  }

  private @Nullable Table table(String family, String name) {
    for (Table table : tables.getOrDefault(name, List.of())) {
      if (table.family.equals(family)) {
        return table;
      }
    }
    return null;
  }
}
