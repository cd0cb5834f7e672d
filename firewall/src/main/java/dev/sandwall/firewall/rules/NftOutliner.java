package dev.sandwall.firewall.rules;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.rules.NftLexer.Kind;
import dev.sandwall.firewall.rules.NftLexer.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds where the rules of an nft script stand. It follows braces and the first words of each
 * statement, and never reads a rule: nft alone judges the syntax.
 */
final class NftOutliner {
  /** A table, a chain and one behind "jump", as in nft, which aborts at two more. */
  private static final int DEEPEST = 3;

  private static final Set<String> FAMILIES =
      Set.of("ip", "ip6", "inet", "arp", "bridge", "netdev");
  private static final Set<String> VERBS =
      Set.of("add", "create", "insert", "replace", "flush", "delete", "destroy");
  private static final Set<String> NOT_RULES_IN_A_CHAIN =
      Set.of("comment", "flags", "devices", "define", "redefine", "undefine");
  private static final Set<String> NOT_RULES_AT_THE_TOP =
      Set.of(
          "set",
          "map",
          "element",
          "flowtable",
          "counter",
          "quota",
          "ct",
          "limit",
          "secmark",
          "synproxy",
          "meter",
          "define",
          "redefine",
          "undefine",
          "list",
          "reset",
          "rename",
          "get",
          "describe");

  /** A statement's own tokens, and the statements of the block that ends it, if one does. */
  private record Statement(List<Token> tokens, @Nullable List<Statement> block) {
    String word(int index) {
      return index < tokens.size() ? tokens.get(index).value() : "";
    }
  }

  private final Script script;
  private final NftLexer lexer;
  private final Outline outline = new Outline();
  private Token token;

  private NftOutliner(Script script) {
    this.script = script;
    this.lexer = new NftLexer(script.text());
    this.token = lexer.next();
  }

  static Outline outline(Script script) {
    var outliner = new NftOutliner(script);
    outliner.statements(0, outliner::command);
    return outliner.outline;
  }

  private void statements(int depth, Consumer<Statement> each) {
    if (depth > DEEPEST) {
      throw new SandwallException(
          new Problem(
              Problem.Kind.RULES,
              script.place(token.line(), 0),
              "blocks nest deeper than " + DEEPEST,
              "is a closing brace missing?"));
    }
    while (token.kind() != Kind.END) {
      if (token.kind() == Kind.CLOSE && depth > 0) {
        take();
        return;
      }
      if (token.kind() == Kind.SEPARATOR || token.kind() == Kind.CLOSE) {
        take();
      } else {
        each.accept(statement(depth));
      }
    }
  }

  private Statement statement(int depth) {
    var tokens = new ArrayList<Token>();
    List<Statement> block = null;
    int braces = 0;
    while (token.kind() != Kind.END
        && (braces > 0 || (token.kind() != Kind.SEPARATOR && token.kind() != Kind.CLOSE))) {
      Token next = take();
      if (next.kind() == Kind.OPEN && braces == 0 && opensBlock(tokens)) {
        block = new ArrayList<>();
        statements(depth + 1, block::add);
      } else if (next.kind() != Kind.SEPARATOR) {
        braces += next.kind() == Kind.OPEN ? 1 : next.kind() == Kind.CLOSE ? -1 : 0;
        tokens.add(next);
      }
    }
    return new Statement(tokens, block);
  }

  private static boolean opensBlock(List<Token> tokens) {
    if (tokens.isEmpty()) {
      return false;
    }
    Token object =
        tokens.get(tokens.size() > 1 && VERBS.contains(tokens.getFirst().value()) ? 1 : 0);
    return object.is("table")
        || object.is("chain")
        || tokens.getLast().is("jump")
        || tokens.getLast().is("goto");
  }

  private void command(Statement command) {
    String verb = VERBS.contains(command.word(0)) ? command.word(0) : "";
    int next = verb.isEmpty() ? 0 : 1;
    String object = command.word(next);
    if (NOT_RULES_AT_THE_TOP.contains(object)) {
      return;
    }
    if (Set.of("table", "chain", "rule", "ruleset").contains(object)) {
      next++;
    }
    boolean hasFamily = FAMILIES.contains(command.word(next));
    String family = hasFamily ? command.word(next++) : "ip";
    String table = command.word(next);
    String chain = command.word(next + 1);
    if (verb.equals("flush") || verb.equals("delete") || verb.equals("destroy")) {
      switch (object) {
        case "ruleset" -> outline.flushRuleset(hasFamily ? family : "");
        case "table" -> {
          if (verb.equals("flush")) {
            outline.flushTable(family, table);
          } else {
            outline.deleteTable(family, table);
          }
        }
        case "chain" -> outline.flushChain(family, table, chain);
        default -> {}
      }
    } else if (object.equals("table")) {
      for (Statement member : members(command)) {
        if (member.word(0).equals("chain")) {
          chain(member, outline.chain(family, table, member.word(1)));
        }
      }
    } else if (object.equals("chain")) {
      chain(command, outline.chain(family, table, chain));
    } else if (verb.equals("replace")) {
      outline.chain(family, table, chain).replaced = true;
    } else {
      boolean placed = Set.of("position", "handle", "index").contains(command.word(next + 2));
      outline.chain(family, table, chain).rules.add(rule(command, next + (placed ? 4 : 2)));
    }
  }

  private void chain(Statement declaration, Outline.Chain chain) {
    for (Statement member : members(declaration)) {
      int line = member.tokens.getFirst().line();
      switch (member.word(0)) {
        case "type" -> chain.declaration = script.place(line, 0);
        case "policy" -> chain.policy = script.place(line, 0);
        default -> {
          if (!NOT_RULES_IN_A_CHAIN.contains(member.word(0))) {
            chain.rules.add(rule(member, 0));
          }
        }
      }
    }
  }

  private Outline.Statement rule(Statement rule, int firstToken) {
    var text = new StringBuilder();
    for (int i = firstToken; i < rule.tokens.size(); i++) {
      Token part = rule.tokens.get(i);
      if (i > firstToken && part.start() > rule.tokens.get(i - 1).end()) {
        text.append(' ');
      }
      text.append(part.kind() == Kind.STRING ? '"' + part.value() + '"' : part.value());
    }
    Outline.Chain inline = null;
    if (rule.block != null) {
      inline = new Outline.Chain();
      chain(rule, inline);
      text.append(" { ... }");
    }
    return new Outline.Statement(
        script.place(rule.tokens.getFirst().line(), 0), text.toString(), inline);
  }

  private static List<Statement> members(Statement statement) {
    return statement.block == null ? List.of() : statement.block;
  }

  private Token take() {
    Token taken = token;
    token = lexer.next();
    return taken;
  }
}
