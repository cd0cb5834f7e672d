package dev.sandwall.firewall.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.SystemProgram;
import dev.sandwall.firewall.rules.Rules.Format;
import dev.sandwall.linux.Descriptor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Loads an iptables, ip6tables or ipset dump with its own tool, in the caller's namespace. */
final class DumpLoader {
  /** Few enough for the default netlink buffer, which iptables cannot raise without root. */
  private static final int LINES_IN_A_PIECE = 150;

  private DumpLoader() {}

  static Outline load(Rules rules) {
    var script = new Script();
    String[] lines = rules.text().split("\n", -1);
    for (int i = 0; i < lines.length; i++) {
      // The tools refuse a line of blanks, and indented or padded keywords.
      script.add(lines[i].strip(), rules.origin().line(i));
    }
    if (rules.format() == Format.IPSET) {
      check(run(script, List.of(SystemProgram.IPSET.path(), "restore")), script);
      return new Outline();
    }
    boolean v6 = rules.format() == Format.IP6TABLES;
    String tool = (v6 ? SystemProgram.IP6TABLES_RESTORE : SystemProgram.IPTABLES_RESTORE).path();
    String errors = run(script, List.of(tool));
    if (errors != null && errors.contains("Message too long")) {
      loadInPieces(script, tool);
    } else {
      check(errors, script);
    }
    return IptablesOutliner.outline(script, v6);
  }

  private static void loadInPieces(Script script, String tool) {
    var piece = new Script();
    int header = 1;
    List<String> command = List.of(tool);
    for (int number = 1; number <= script.lineCount(); number++) {
      String line = script.line(number);
      header = line.startsWith("*") ? number : header;
      piece.add(line, script.place(number, 0));
      boolean ends = line.equals("COMMIT");
      if (ends || (piece.lineCount() >= LINES_IN_A_PIECE && line.matches("[-:\\[].*"))) {
        if (!ends) {
          piece.add("COMMIT", script.place(number, 0));
        }
        check(run(piece, command), piece);
        piece = new Script();
        command = ends ? List.of(tool) : List.of(tool, "--noflush");
        if (!ends) {
          piece.add(script.line(header), script.place(header, 0));
        }
      }
    }
    if (piece.lineCount() > 0) {
      check(run(piece, command), piece);
    }
  }

  private static void check(@Nullable String errors, Script script) {
    if (errors != null) {
      throw new SandwallException(DumpErrors.explain(errors, script));
    }
  }

  /** What the tool printed if it failed, or null. */
  private static @Nullable String run(Script script, List<String> command) {
    try (var input = Descriptor.inMemory(script.text().getBytes(UTF_8))) {
      var builder = new ProcessBuilder(new ArrayList<>(command));
      builder.environment().clear();
      Process tool =
          SystemProgram.start(
              builder.redirectInput(input.path().toFile()).redirectErrorStream(true));
      try (var output = tool.getInputStream()) {
        String printed = new String(output.readAllBytes(), UTF_8);
        return tool.onExit().join().exitValue() == 0 ? null : printed;
      }
    } catch (IOException e) {
      throw new SandwallException(
          Problem.Kind.SETUP, command.getFirst() + ": " + e.getMessage(), null);
    }
  }
}
