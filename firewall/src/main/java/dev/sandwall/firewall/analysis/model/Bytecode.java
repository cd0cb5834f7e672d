package dev.sandwall.firewall.analysis.model;

import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.oracle.Probes;
import dev.sandwall.firewall.rules.Chain;
import dev.sandwall.firewall.rules.Hook;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Ruleset;
import dev.sandwall.linux.netlink.IpSets;
import dev.sandwall.linux.netlink.NetlinkSocket;
import dev.sandwall.linux.nft.Instruction;
import dev.sandwall.linux.nft.NftReader;
import dev.sandwall.linux.nft.Operands;
import dev.sandwall.linux.nft.SetReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A loaded ruleset with what each rule does.
 *
 * @param interfaceIndexes the kernel's numbers, which "iif" and "oif" compare
 * @param ipsets empty unless a rule looks into one
 */
public record Bytecode(
    Ruleset ruleset,
    List<Table> tables,
    Map<String, Integer> interfaceIndexes,
    List<IpSets.IpSet> ipsets) {
  /** A rule and its instructions, each with its operands. */
  public record Line(Rule rule, List<Instruction> instructions, List<Operands> operands) {}

  /** A base chain, with the rule that stands for its policy. */
  public record Entry(Table table, String chain, Chain.Base base, NftReader.Base attachment) {
    boolean translates() {
      return attachment.type().equals("nat");
    }
  }

  /** A table's chains and the sets that they use, by name. */
  public static final class Table {
    private final String family;
    private final Map<String, List<Line>> chains = new LinkedHashMap<>();
    private final Map<String, SetReader.Elements> sets = new HashMap<>();
    private final List<Entry> entries = new ArrayList<>();

    private Table(NetlinkSocket socket, NftReader.Table table, Ruleset ruleset) {
      family = Ruleset.familyName(table.family());
      var reader = new NftReader(socket);
      Map<String, byte[]> objects = reader.objects(table);
      var code = new HashMap<Long, List<Instruction>>();
      var operands = new HashMap<Long, List<Operands>>();
      reader.forEachRule(
          table,
          rule -> {
            code.put(rule.handle(), rule.instructions());
            operands.put(rule.handle(), Operands.of(rule, objects));
          });
      for (NftReader.Chain held : table.chains()) {
        Chain chain = requireNonNull(ruleset.chain(family, table.name(), held.name()));
        chains.put(
            chain.name(),
            chain.rules().stream()
                .map(
                    rule ->
                        new Line(
                            rule,
                            code.getOrDefault(rule.handle(), List.of()),
                            operands.getOrDefault(rule.handle(), List.of())))
                .toList());
        if (chain.base() != null && held.base() != null) {
          entries.add(new Entry(this, chain.name(), chain.base(), held.base()));
        }
      }
      for (List<Instruction> instructions : code.values()) {
        for (Instruction instruction : instructions) {
          if (instruction instanceof Instruction.Member member) {
            sets.computeIfAbsent(member.set(), name -> reader.set(table, name));
          }
        }
      }
    }

    public List<Line> chain(String name) {
      return chains.getOrDefault(name, List.of());
    }

    Stream<Line> lines() {
      return chains.values().stream().flatMap(List::stream);
    }

    public SetReader.Elements set(String name) {
      return requireNonNull(sets.get(name));
    }

    public List<Entry> entries() {
      return entries;
    }

    public boolean sees(boolean v6) {
      return family.equals("inet") || family.equals("netdev") || family.equals(v6 ? "ip6" : "ip");
    }
  }

  public static Bytecode of(Lab lab) {
    Ruleset ruleset = lab.ruleset();
    var indexes = new HashMap<String, Integer>();
    lab.topology()
        .interfaces()
        .forEach(own -> indexes.put(own.name(), lab.interfaceIndex(own.name())));
    return lab.withNetfilter(
        socket -> {
          List<Table> tables =
              new NftReader(socket)
                  .tables().stream()
                      .filter(table -> !Probes.isOwnTable(table.name()))
                      .map(table -> new Table(socket, table, ruleset))
                      .toList();
          // A kernel may lack ipset, but then no such rule would have loaded.
          boolean usesIpsets = instructions(tables).anyMatch(IpSetMatch::isOne);
          return new Bytecode(
              ruleset, tables, indexes, usesIpsets ? IpSets.read(socket) : List.of());
        });
  }

  /** Whether a rule can tell a flow's first packet from its later ones. */
  public boolean readsConntrack() {
    return instructions(tables)
        .anyMatch(
            one ->
                (one instanceof Instruction.Load load && load.source().equals("ct"))
                    || (one instanceof Instruction.Extension match
                        && match.name().matches("conntrack|state")));
  }

  private static Stream<Instruction> instructions(List<Table> tables) {
    return tables.stream().flatMap(Table::lines).flatMap(line -> line.instructions.stream());
  }

  /** The base chains on a hook, in the order that packets meet them. */
  List<Entry> entries(Hook hook, boolean v6) {
    var found = new ArrayList<Entry>();
    for (Table table : tables) {
      for (Entry entry : table.sees(v6) ? table.entries : List.<Entry>of()) {
        if (entry.base.hook() == hook) {
          // Of chains at one priority the newest runs first.
          found.addFirst(entry);
        }
      }
    }
    // All nat chains of a hook run from one place in it, whatever their own priorities.
    int natPriority = hook == Hook.PREROUTING || hook == Hook.OUTPUT ? -100 : 100;
    found.sort(
        Comparator.<Entry>comparingInt(one -> one.translates() ? natPriority : one.base.priority())
            .thenComparingInt(one -> one.base.priority()));
    return found;
  }
}
