package dev.sandwall.firewall.analysis.coverage;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.rules.Chain;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.linux.nft.LibNftables;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One change to one rule, made in a running lab. The user's files are never touched. */
public record Mutant(Rule rule, Kind kind) {
  private static final Pattern NFT_VERDICT =
      Pattern.compile("\\b(accept|drop|reject(?: with [\\w -]+?)?)( comment \".*\")?$");
  private static final Pattern IPTABLES_VERDICT =
      Pattern.compile("(?:-j|--jump) (ACCEPT|DROP|REJECT(?: --reject-with \\S+)?)(?=\\s|$)");

  /** What is done to the rule. */
  public enum Kind {
    REMOVED,
    /** It drops what it accepted, or accepts what it dropped or rejected. */
    INVERTED
  }

  static List<Mutant> of(Rule rule) {
    var mutants = new ArrayList<Mutant>();
    if (rule.kind() != Rule.Kind.POLICY) {
      mutants.add(new Mutant(rule, Kind.REMOVED));
    }
    if (NFT_VERDICT.matcher(rule.text()).find() || IPTABLES_VERDICT.matcher(rule.text()).find()) {
      mutants.add(new Mutant(rule, Kind.INVERTED));
    }
    return mutants;
  }

  /** Changes the rule, if the lab holds it now. The sources are what its test loaded first. */
  void applyTo(Lab lab, List<Rules> sources) {
    RuleKey key = RuleKey.of(rule);
    Chain chain = lab.ruleset().chain(rule.family(), rule.table(), rule.chain());
    if (chain == null) {
      return;
    }
    List<Rule> copies =
        Coverage.rulesAndPolicy(chain)
            .filter(held -> held.text().equals(key.text()) && RuleKey.of(held).equals(key))
            .toList();
    if (!copies.isEmpty()
        && kind == Kind.INVERTED
        && IPTABLES_VERDICT.matcher(rule.text()).find()) {
      lab.load(invertedDump(sources));
      return;
    }
    for (Rule held : copies) {
      String deletion = "delete rule " + key.chain() + " handle " + held.handle();
      String script;
      if (kind == Kind.REMOVED) {
        script = deletion;
      } else if (held.kind() == Rule.Kind.POLICY) {
        script = "add chain " + key.chain() + " { " + inverted(held.text(), NFT_VERDICT) + "; }";
      } else {
        String replacement = inverted(listed(lab, key.chain(), held.handle()), NFT_VERDICT);
        script =
            "add rule "
                + key.chain()
                + " handle "
                + held.handle()
                + " "
                + replacement
                + "\n"
                + deletion;
      }
      lab.load(Rules.of(script, Rules.Format.NFT));
    }
  }

  /** nft cannot write the matches of iptables, so the whole dump is loaded again. */
  private Rules invertedDump(List<Rules> sources) {
    Location place = rule.location();
    for (Rules source : sources) {
      String[] lines = source.text().split("\n", -1);
      Location start = source.origin().start();
      int index =
          place == null || !place.file().equals(start.file()) ? -1 : place.line() - start.line();
      if (index >= 0 && index < lines.length) {
        lines[index] = inverted(lines[index], IPTABLES_VERDICT);
        return new Rules(String.join("\n", lines), source.format(), source.origin());
      }
    }
    throw SandwallException.badInput("its dump is loaded by a step");
  }

  /** As nft lists it, with its variables filled in. */
  private static String listed(Lab lab, String chain, long handle) {
    String listing =
        lab.inside(
            Topology.FIREWALL,
            () ->
                LibNftables.run(
                        "list chain " + chain,
                        LibNftables.OUTPUT_HANDLE | LibNftables.OUTPUT_STATELESS)
                    .output());
    String end = " # handle " + handle;
    return listing
        .lines()
        .filter(line -> line.startsWith("\t\t") && line.endsWith(end))
        .map(line -> line.substring(0, line.length() - end.length()).strip())
        .findFirst()
        .orElse("");
  }

  private static String inverted(String text, Pattern verdicts) {
    Matcher verdict = verdicts.matcher(text);
    if (!verdict.find()) {
      throw SandwallException.badInput("its verdict cannot be found");
    }
    String opposite = verdict.group(1).equalsIgnoreCase("accept") ? "drop" : "accept";
    boolean upper = Character.isUpperCase(verdict.group(1).charAt(0));
    return text.substring(0, verdict.start(1))
        + (upper ? opposite.toUpperCase(Locale.ROOT) : opposite)
        + text.substring(verdict.end(1));
  }
}
