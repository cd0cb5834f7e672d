package dev.sandwall.firewall.rules;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.linux.nft.LibNftables;
import dev.sandwall.linux.nft.Nft;
import dev.sandwall.linux.nft.NftReader;
import dev.sandwall.linux.nft.SetReader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the kernel's ruleset, and remembers from one reading to the next where each rule came from.
 * It must run in the firewall's namespace.
 */
final class RulesetReader {
  /** What is known of the handles of one table. */
  private static final class Sources {
    final Map<Long, Rule> rules = new HashMap<>();
    final Map<Long, Location> policies = new HashMap<>();
  }

  private final NftReader kernel;
  private final Predicate<String> isOwnTable;
  private Map<Long, Sources> sourcesByTable = Map.of();

  RulesetReader(NftReader kernel, Predicate<String> isOwnTable) {
    this.kernel = kernel;
    this.isOwnTable = isOwnTable;
  }

  /** The ruleset now. The outline is that of the script that made the rules which are new. */
  Ruleset read(Outline outline) {
    var chains = new ArrayList<Chain>();
    var interfaces = new ArrayList<Ruleset.NamedInterface>();
    var natPorts = new BitSet();
    var sources = new HashMap<Long, Sources>();
    Rule traceSwitch = null;
    for (NftReader.Table table : kernel.tables()) {
      if (!isOwnTable.test(table.name())) {
        var reading = new TableReading(table, outline);
        reading.addTo(chains, interfaces, natPorts);
        sources.put(table.handle(), reading.now);
        traceSwitch = traceSwitch == null ? reading.traceSwitch : traceSwitch;
      }
    }
    sourcesByTable = sources;
    return new Ruleset(chains, interfaces, Ports.of(natPorts.get(0, 1 << 16)), traceSwitch);
  }

  private final class TableReading {
    private final NftReader.Table table;
    private final String family;
    private final Outline outline;
    private final Sources before;
    private final Sources now = new Sources();
    private final Map<String, List<RuleFacts>> facts = new LinkedHashMap<>();
    private final Map<Long, Outline.Statement> statements = new HashMap<>();
    private final Map<String, List<SetReader.Element>> sets = new HashMap<>();
    private @Nullable Map<Long, String> listing;
    private @Nullable Rule traceSwitch;

    TableReading(NftReader.Table table, Outline outline) {
      this.table = table;
      this.family = Ruleset.familyName(table.family());
      this.outline = outline;
      this.before = sourcesByTable.getOrDefault(table.handle(), new Sources());
      kernel.forEachRule(
          table,
          rule ->
              facts
                  .computeIfAbsent(rule.chain(), _ -> new ArrayList<>())
                  .add(RuleFacts.of(rule.chain(), rule.handle(), rule.instructions())));
      for (String chain : facts.keySet()) {
        pair(chain, outline.chain(family, table.name(), chain));
      }
    }

    void addTo(List<Chain> chains, List<Ruleset.NamedInterface> interfaces, BitSet natPorts) {
      for (NftReader.Chain chain : table.chains()) {
        Outline.Chain written = outline.chain(family, table.name(), chain.name());
        var rules = new ArrayList<Rule>();
        for (RuleFacts fact : facts.getOrDefault(chain.name(), List.of())) {
          Rule known = written.replaced ? null : before.rules.get(fact.handle());
          Rule rule = known != null ? known : newRule(fact);
          rules.add(rule);
          now.rules.put(fact.handle(), rule);
          fact.targetPorts(rule.text(), this::elementsOf).forEach(natPorts::set);
          traceSwitch = fact.switchesTrace() ? rule : traceSwitch;
          for (String name : fact.allInterfaces(this::elementsOf)) {
            interfaces.add(new Ruleset.NamedInterface(name, rule));
          }
        }
        NftReader.Base base = chain.base();
        Chain.Base attached = null;
        if (base != null) {
          Rule policy = policy(chain, base, written);
          attached =
              new Chain.Base(
                  Hook.of(table.family(), base.hook()),
                  base.priority(),
                  base.type().equals("nat"),
                  policy);
          base.devices().forEach(name -> interfaces.add(new Ruleset.NamedInterface(name, policy)));
        }
        chains.add(new Chain(family, table.name(), chain.name(), attached, rules));
      }
    }

    /** Pairs new rules with statements, unless their numbers differ: then no line is certain. */
    private void pair(String chain, Outline.Chain written) {
      var made = new ArrayList<>(facts.getOrDefault(chain, List.of()));
      made.removeIf(fact -> before.rules.containsKey(fact.handle()));
      if (made.size() != written.rules.size() || written.replaced) {
        return;
      }
      made.sort(Comparator.comparingLong(RuleFacts::handle));
      for (int i = 0; i < made.size(); i++) {
        Outline.Statement statement = written.rules.get(i);
        statements.put(made.get(i).handle(), statement);
        String target = made.get(i).target();
        if (target != null && statement.inline() != null) {
          pair(target, statement.inline());
        }
      }
    }

    private Rule newRule(RuleFacts fact) {
      Outline.Statement statement = statements.get(fact.handle());
      return new Rule(
          family,
          table.name(),
          fact.chain(),
          fact.handle(),
          fact.kind(),
          statement == null ? null : statement.location(),
          statement == null ? listed(fact.handle()) : statement.text());
    }

    private Rule policy(NftReader.Chain chain, NftReader.Base base, Outline.Chain written) {
      Location location = written.policy;
      if (location == null) {
        location = before.policies.getOrDefault(chain.handle(), written.declaration);
      }
      if (location != null) {
        now.policies.put(chain.handle(), location);
      }
      String text = base.policy() == Nft.NF_DROP ? "policy drop" : "policy accept";
      return new Rule(family, table.name(), chain.name(), 0, Rule.Kind.POLICY, location, text);
    }

    private List<SetReader.Element> elementsOf(String set) {
      return sets.computeIfAbsent(set, _ -> kernel.set(table, set).all());
    }

    private String listed(long handle) {
      if (listing == null) {
        listing = list();
      }
      return listing.getOrDefault(handle, "rule with handle " + handle);
    }

    // The table's name stays out of the command, since netlink allows names that nft would misread.
    private Map<Long, String> list() {
      int flags = LibNftables.OUTPUT_HANDLE | LibNftables.OUTPUT_STATELESS;
      Pattern numbered = Pattern.compile("\\s*(.*) # handle (\\d+)");
      var texts = new HashMap<Long, String>();
      boolean inside = false;
      for (String line :
          LibNftables.run("list ruleset " + family, flags).output().split("\n", -1)) {
        Matcher matcher = numbered.matcher(line);
        if (line.startsWith("table ")) {
          inside = line.startsWith("table " + family + " " + table.name() + " {");
        } else if (inside && matcher.matches()) {
          texts.put(Long.parseLong(matcher.group(2)), matcher.group(1));
        }
      }
      return texts;
    }
  }
}
