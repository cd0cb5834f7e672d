package dev.sandwall.firewall.rules;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.Problem.Kind;
import dev.sandwall.firewall.Spelling;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the complaints of iptables-restore and ipset into places, true causes and remedies. */
final class DumpErrors {
  private static final int LONGEST_LINE_SHOWN = 200;
  private static final String MISSING_CHAIN = "Chain '(.*)' does not exist";

  private DumpErrors() {}

  static Problem explain(String errors, Script script) {
    int number = lineOf(errors, script);
    String line = number == 0 ? "" : script.line(number);
    Location place = number == 0 ? Location.of(script.place(1, 0).file()) : script.place(number, 0);
    Problem cause = diagnose(errors, line);
    String excerpt = line.isEmpty() || line.length() > LONGEST_LINE_SHOWN ? "" : "\n  " + line;
    return new Problem(cause.kind(), place, cause.message() + excerpt, cause.hint());
  }

  /**
   * 0 if it is unknown. ipset names no line for a stray word, and iptables a late one for a chain.
   */
  private static int lineOf(String errors, Script script) {
    String digits = group("line:? (\\d{1,9})", errors);
    int named = digits == null ? 0 : Math.min(Integer.parseInt(digits), script.lineCount());
    String word = group("(?i)unknown argument:? `?([^\\s']+)", errors);
    if (named == 0 && word != null) {
      return IntStream.rangeClosed(1, script.lineCount())
          .filter(at -> List.of(script.line(at).split("[ \t]", -1)).contains(word))
          .findFirst()
          .orElse(0);
    }
    String chain = group(MISSING_CHAIN, errors);
    int first = named;
    for (int at = named; chain != null && at > 0 && !script.line(at).startsWith("*"); at--) {
      String line = script.line(at) + " ";
      if (Stream.of("-j", "--jump", "-g", "--goto")
          .anyMatch(verb -> line.contains(verb + " " + chain + " "))) {
        first = at;
      }
    }
    return first;
  }

  private static Problem diagnose(String errors, String line) {
    String chain = group(MISSING_CHAIN, errors);
    if (chain != null) {
      return cause(
          Kind.RULES,
          "there is no chain or target \"" + chain + "\"",
          "declare the chain at the top of its table, as \":" + chain + " - [0:0]\"");
    }

    String set = group("Set (\\S+) doesn't exist", errors);
    if (set != null) {
      return cause(
          Kind.RULES,
          "there is no ipset \"" + set + "\"",
          "list the output of \"ipset save\" before this file in rules_file");
    }
    String user = group("Bad value for \"--[ug]id-owner\" option: \"(.*)\"", errors);
    if (user != null) {
      return cause(
          Kind.RULES,
          "this machine has no user or group \"" + user + "\"",
          Advice.defineUser(user));
    }
    if (errors.contains("failed (Invalid argument)") && line.matches(".*--[ug]id-owner.*")) {
      return cause(
          Kind.SETUP,
          "the kernel refuses an owner match on an id that this user namespace does not map",
          "run as root, or get subordinate ids: /etc/subuid, /etc/subgid and the uidmap package");
    }
    if (errors.contains("failed (Invalid argument)")) {
      return cause(
          Kind.RULES,
          "the kernel does not support this here",
          "check that the table and the chain allow its matches and its target");
    }
    String extension = group("Couldn't load (?:match|target) `(.*)'", errors);
    if (extension != null) {
      return cause(
          Kind.RULES,
          "this machine's iptables has no match, target or chain \"" + extension + "\"",
          "check its spelling, or install the extension");
    }
    if (errors.contains("set type not supported") || errors.contains("missing kernel module")) {
      String feature = group("Extension (\\S+)", errors);
      return cause(
          Kind.SETUP,
          "this kernel lacks the feature for: " + (feature == null ? "this type of set" : feature),
          Advice.LOAD_MODULE);
    }
    if (errors.matches("(?s)\\S+: line \\d+ failed\\s*")) {
      return cause(
          Kind.RULES,
          "this line does not belong in an iptables-save dump here",
          "remove what is not the dump's own, such as a shell prompt, and rejoin wrapped lines");
    }
    return cause(Kind.RULES, ownWords(errors), Spelling.lookAlike(line));
  }

  /** The tool's first complaint, without its name, usage hint and line number. */
  private static String ownWords(String errors) {
    return errors
        .replaceAll("(?m)^(ip6?tables\\S*|ipset)( v[^:]*)?: *", "")
        .replaceAll("(?m)^(Error in )?line \\d+: | at line \\d+$", "")
        .lines()
        .filter(line -> !line.isBlank() && !line.matches("(Error occurred|Try `|Warning).*"))
        .limit(1)
        .collect(Collectors.joining());
  }

  private static Problem cause(Kind kind, String message, @Nullable String hint) {
    return new Problem(kind, null, message, hint);
  }

  private static @Nullable String group(String pattern, String text) {
    Matcher matcher = Pattern.compile(pattern).matcher(text);
    return matcher.find() ? matcher.group(1) : null;
  }
}
