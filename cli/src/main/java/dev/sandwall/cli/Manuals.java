package dev.sandwall.cli;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Writes the packages' man pages and shell completion from the commands' own definitions. */
public final class Manuals {
  private static final String NSE_RUNNER = "nse-runner";

  private Manuals() {}

  /** Takes a "share" directory to fill, and the version. */
  public static void main(String[] arguments) throws IOException {
    Path share = Path.of(arguments[0]);
    Path pages = Files.createDirectories(share.resolve("man/man1"));
    Path completions = Files.createDirectories(share.resolve("bash-completion/completions"));
    var nowhere = new PrintStream(OutputStream.nullOutputStream(), false, StandardCharsets.UTF_8);
    var silent = new Terminal(InputStream.nullInputStream(), nowhere, nowhere, false);
    CommandSpec top = CommandSpec.create().name("sandwall").mixinStandardHelpOptions(true);
    top.usageMessage().description("Test firewalls, and run untrusted Ruby.");
    var sandwall = new CommandLine(top);
    for (String name : Commands.LISTED) {
      sandwall.addSubcommand(name, Objects.requireNonNull(Commands.create(name, silent)));
    }
    var nseRunner = new CommandLine(Objects.requireNonNull(Commands.create(NSE_RUNNER, silent)));

    for (CommandLine program : List.of(sandwall, nseRunner)) {
      String name = program.getCommandName();
      Files.writeString(completions.resolve(name), AutoComplete.bash(name, program));
      writePage(pages, program, arguments[1]);
    }
    for (String name : Commands.LISTED) {
      writePage(pages, Objects.requireNonNull(sandwall.getSubcommands().get(name)), arguments[1]);
    }
  }

  private static void writePage(Path pages, CommandLine command, String version)
      throws IOException {
    CommandSpec spec = command.getCommandSpec();
    String name = spec.qualifiedName("-");
    var help = new Help(spec, Help.defaultColorScheme(Help.Ansi.OFF));
    var page = new StringBuilder();
    page.append(".TH %s 1 \"\" \"Sandwall %s\"\n.nh\n.ad l\n".formatted(name, version));
    page.append(".SH NAME\n").append(name).append(" \\- ").append(roff(summary(spec)));
    page.append(".SH SYNOPSIS\n.nf\n").append(roffLines(help.synopsis(0).strip())).append(".fi\n");
    if (spec.usageMessage().description().length > 1) {
      page.append(".SH DESCRIPTION\n").append(roff(help.description()));
    }
    page.append(".SH OPTIONS\n");
    for (ArgSpec argument : spec.args()) {
      if (!argument.hidden()) {
        item(
            page,
            label(argument),
            String.join(" ", argument.description()).replace("%n", " ").replace("%%", "%"));
      }
    }
    if (!spec.subcommands().isEmpty()) {
      page.append(".SH COMMANDS\n");
      for (String listed : Commands.LISTED) {
        CommandSpec below = Objects.requireNonNull(spec.subcommands().get(listed)).getCommandSpec();
        item(page, listed, summary(below) + " See sandwall-" + listed + "(1).");
      }
    }
    if (!help.footer().isBlank()) {
      page.append(".SH NOTES\n.nf\n").append(roffLines(help.footer().strip())).append(".fi\n");
    }
    page.append(".SH SEE ALSO\n");
    page.append(name.equals("sandwall") ? "The" : "sandwall(1), and the");
    page.append(" manual in share/doc/sandwall.\n");
    Files.writeString(pages.resolve(name + ".1"), page);
  }

  private static String summary(CommandSpec spec) {
    return spec.usageMessage().description()[0].replace("%n", " ");
  }

  private static String label(ArgSpec argument) {
    if (argument instanceof OptionSpec option) {
      String value = option.arity().max() > 0 ? " " + option.paramLabel() : "";
      return String.join(", ", option.names()) + value;
    }
    return argument.paramLabel();
  }

  private static void item(StringBuilder page, String term, String meaning) {
    page.append(".TP\n.B\n").append(roff(term)).append(roff(meaning));
  }

  /** One paragraph, for the formatter to fill. */
  private static String roff(String text) {
    return roffLines(text.strip().replaceAll("\\s+", " "));
  }

  /** The leading escape keeps a line that starts with a dot or a quote from being a request. */
  private static String roffLines(String text) {
    return text.replace("\\", "\\e").replace("-", "\\-").replaceAll("(?m)^([.'])", "\\\\&$1")
        + "\n";
  }
}
