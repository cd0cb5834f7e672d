package dev.sandwall.firewall.analysis.coverage;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.rules.Chain;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Rules;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One change to one rule, made in a running lab. The user's files are never touched.
 *
 * @param element the element of the rule's verdict map that is changed, if not the rule itself
 */
public record Mutant(Rule rule, Kind kind, @Nullable String element) {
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
      mutants.add(new Mutant(rule, Kind.REMOVED, null));
    }
    if (NFT_VERDICT.matcher(rule.text()).find() || IPTABLES_VERDICT.matcher(rule.text()).find()) {
      mutants.add(new Mutant(rule, Kind.INVERTED, null));
    }
    return mutants;
  }

  /** One for each accept and drop in a rule's verdict map, if the lab holds the rule now. */
  static List<Mutant> ofElements(Rule rule, Lab lab) {
    return copies(rule, lab).stream()
        .limit(1)
        .flatMap(held -> NftListing.elements(lab, held, NftListing.of(lab, held)).stream())
        .filter(element -> element.endsWith(" : accept") || element.endsWith(" : drop"))
        .map(element -> new Mutant(rule, Kind.INVERTED, element))
        .toList();
  }

  /** Changes the rule, if the lab holds it now. The sources are what its test loaded first. */
  void applyTo(Lab lab, List<Rules> sources) {
    List<Rule> copies = copies(rule, lab);
    if (!copies.isEmpty()
        && kind == Kind.INVERTED
        && IPTABLES_VERDICT.matcher(rule.text()).find()) {
      lab.load(invertedDump(sources));
    } else {
      copies.forEach(held -> lab.load(Rules.of(script(lab, held), Rules.Format.NFT)));
    }
  }

  private static List<Rule> copies(Rule rule, Lab lab) {
    RuleKey key = RuleKey.of(rule);
    Chain chain = lab.ruleset().chain(rule.family(), rule.table(), rule.chain());
    if (chain == null) {
      return List.of();
    }
    return Coverage.rulesAndPolicy(chain)
        .filter(held -> held.text().equals(key.text()) && RuleKey.of(held).equals(key))
        .toList();
  }

  private String script(Lab lab, Rule held) {
    String chain = RuleKey.of(held).chain();
    String deletion = "delete rule " + chain + " handle " + held.handle();
    if (kind == Kind.REMOVED) {
      return deletion;
    }
    if (held.kind() == Rule.Kind.POLICY) {
      return "add chain " + chain + " { " + inverted(held.text(), NFT_VERDICT) + "; }";
    }
    // Listing takes longer than the rest of a small test.
    String listed =
        element == null && !held.text().contains("$") ? held.text() : NftListing.of(lab, held);
    String replacement;
    if (element == null) {
      replacement = inverted(listed, NFT_VERDICT);
    } else {
      List<String> elements =
          NftListing.elements(lab, held, listed).stream()
              .map(one -> one.equals(element) ? inverted(one, NFT_VERDICT) : one)
              .toList();
      String map = NftListing.mapOf(held, listed);
      if (map != null) {
        return "flush map "
            + map
            + "\nadd element "
            + map
            + " { "
            + String.join(", ", elements)
            + " }";
      }
      replacement = NftListing.withElements(listed, elements);
    }
    return "add rule " + chain + " handle " + held.handle() + " " + replacement + "\n" + deletion;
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
