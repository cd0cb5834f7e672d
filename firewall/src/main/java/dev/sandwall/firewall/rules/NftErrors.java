package dev.sandwall.firewall.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.Problem.Kind;
import dev.sandwall.firewall.Spelling;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.nft.LibNftables;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns nft's complaints into the user's places, true causes and remedies. */
final class NftErrors {
  private static final int MOST_SHOWN = 5;
  private static final int LONGEST_LINE_SHOWN = 200;

  /** Syntax that distributions' rulesets use, and that an older nft refuses. */
  private record NewSyntax(String pattern, String name, String version, String instead) {}

  private static final List<NewSyntax> NEW_SYNTAX =
      List.of(
          new NewSyntax(
              "^\\s*destroy\\s", "destroy", "1.0.8", "\"add\" the object, then \"delete\" it"),
          new NewSyntax(
              "hook\\s+output\\s+priority\\s+dstnat", "dstnat in output", "1.0.9", "write -100"),
          new NewSyntax(
              "hook\\s+input\\s+priority\\s+srcnat", "srcnat in input", "1.0.9", "write 100"),
          new NewSyntax("flags\\s.*\\bpersist\\b", "the persist flag", "1.1.0", "leave it out"));

  /** One message of nft, with the text that it underlines. */
  private record Complaint(Location place, String message, String line, int from, int to) {
    String marked() {
      return line.substring(from, to).replace("\"", "");
    }

    boolean says(String words) {
      return message.contains(words);
    }

    boolean lineHas(String pattern) {
      return Pattern.compile(pattern).matcher(line).find();
    }

    String excerpt() {
      if (line.length() > LONGEST_LINE_SHOWN) {
        return "";
      }
      int indent = Math.min(from, line.length() - line.stripLeading().length());
      String carets = " ".repeat(from - indent) + "^".repeat(Math.max(1, to - from));
      return "\n  " + line.substring(indent).replace('\t', ' ') + "\n  " + carets;
    }
  }

  private NftErrors() {}

  static Problem explain(LibNftables.Outcome outcome, Script script) {
    String errors = outcome.errors();
    Location file = Location.of(script.place(1, 0).file());
    if (endsIn(errors, "Message too long|No buffer space available")) {
      return new Problem(
          Kind.SETUP,
          file,
          "the ruleset is larger than the netlink buffer that a user namespace may have",
          "run as root, or raise net.core.wmem_max on this machine");
    }
    if (endsIn(errors, "Too many open files")) {
      throw new SyscallException("loading the rules", Errno.EMFILE);
    }
    Matcher found =
        Pattern.compile(Pattern.quote(outcome.fileName()) + ":(\\d+):(\\d+)-(\\d+): Error: (.*)")
            .matcher(errors);
    var problems = new LinkedHashSet<Problem>();
    while (problems.size() < MOST_SHOWN && found.find()) {
      int number = Integer.parseInt(found.group(1));
      String line = script.line(number);
      int from = charactersIn(line, Long.parseLong(found.group(2)) - 1);
      int to = Math.max(from, charactersIn(line, Long.parseLong(found.group(3))));
      var complaint = new Complaint(script.place(number, from + 1), found.group(4), line, from, to);
      problems.add(diagnose(complaint));
    }
    if (problems.isEmpty()) {
      return new Problem(Kind.RULES, file, errors.replace(outcome.fileName(), "").strip(), null);
    }
    Problem first = problems.removeFirst();
    var message = new StringBuilder(first.message());
    for (Problem other : problems) {
      message.append("\nalso ").append(other.location()).append(": ");
      message.append(other.message().lines().findFirst().orElse(""));
    }
    return new Problem(first.kind(), first.location(), message.toString(), first.hint());
  }

  /** Whether nft itself says this, and not a line of the user's that it quotes. */
  private static boolean endsIn(String errors, String causes) {
    return Pattern.compile("(?m)^(\\S+: )?Error: .*: (" + causes + ")$").matcher(errors).find();
  }

  /** nft counts columns in bytes, and editors in characters. */
  private static int charactersIn(String line, long firstBytes) {
    byte[] bytes = line.getBytes(UTF_8);
    return Math.min(
        line.length(),
        new String(bytes, 0, Math.clamp(firstBytes, 0, bytes.length), UTF_8).length());
  }

  private static Problem diagnose(Complaint complaint) {
    String name = complaint.marked();
    for (NewSyntax syntax : NEW_SYNTAX) {
      if (!complaint.says("Could not process") && complaint.lineHas(syntax.pattern)) {
        return problem(
            Kind.RULES,
            complaint,
            "syntax newer than this machine's nft: %s needs nft %s"
                .formatted(syntax.name, syntax.version),
            "install a newer nftables, or " + syntax.instead);
      }
    }
    if (complaint.says("Interface does not exist")) {
      return problem(
          Kind.RULES,
          complaint,
          "the topology has no interface \"" + name + "\"",
          "add it under topology.interfaces; iif and oif need it when the rules load");
    }
    if (complaint.says("User does not exist") || complaint.says("Group does not exist")) {
      return problem(
          Kind.RULES,
          complaint,
          "this machine has no user or group \"" + name + "\"",
          Advice.defineUser(name));
    }
    if (complaint.says("Could not resolve hostname")) {
      return problem(
          Kind.RULES,
          complaint,
          "\"" + name + "\" is not an address, and a lab has no DNS to look it up",
          "write the address");
    }
    if (complaint.says("No such file or directory")) {
      return missing(complaint);
    }
    if (complaint.says("Operation not supported")) {
      return problem(
          Kind.RULES,
          complaint,
          "the kernel does not support this here",
          "check that the chain's family, type and hook allow it");
    }
    if (complaint.says("Operation not permitted")) {
      return problem(
          Kind.SETUP,
          complaint,
          "the kernel does not permit this",
          "in a user namespace it may refuse to rewrite packets: run as root");
    }
    if (complaint.says("Too many links")) {
      return problem(Kind.RULES, complaint, "chains jump in a loop, or too deep", "break the loop");
    }
    return new Problem(
        Kind.RULES,
        complaint.place,
        complaint.message + complaint.excerpt(),
        Spelling.lookAlike(complaint.line));
  }

  // The kernel has one errno for a name that the ruleset lacks and for a feature that it lacks.
  private static Problem missing(Complaint complaint) {
    String name = complaint.marked();
    String before = complaint.line.substring(0, complaint.from).strip();
    if (name.startsWith("@")) {
      return problem(Kind.RULES, complaint, "there is no set " + name, Advice.LOAD_EARLIER);
    }
    if (before.endsWith("device") || complaint.lineHas("hook\\s+(in|e)gress\\s+device")) {
      return problem(
          Kind.RULES,
          complaint,
          "the chain's device is not in the topology",
          "add it under topology.interfaces");
    }
    boolean feature =
        complaint.lineHas("^\\s*(add\\s+)?(flowtable|ct\\s+helper)\\s")
            || name.matches("(flow|queue|tproxy|socket|osf|synproxy|fib|ipsec|dup|fwd|log)\\b.*")
            || name.matches("(reject|masquerade|redirect|[sd]nat|limit|numgen|jhash|ct)\\b.*");
    if (feature) {
      String what =
          before.matches("(add\\s+)?(flowtable|ct\\s+helper).*") ? before + " " + name : name;
      return problem(
          Kind.SETUP, complaint, "this kernel lacks the feature for: " + what, Advice.LOAD_MODULE);
    }
    return problem(
        Kind.RULES,
        complaint,
        "there is no table, chain or object \"" + name + "\"",
        // nft also suggests the oracle's chains, which are not the user's.
        complaint.says("did you mean") && !complaint.says("sandwall-")
            ? complaint.message.replaceFirst(".*; ", "")
            : Advice.LOAD_EARLIER);
  }

  private static Problem problem(Kind kind, Complaint complaint, String message, String hint) {
    return new Problem(kind, complaint.place, message + complaint.excerpt(), hint);
  }
}
