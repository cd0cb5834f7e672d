package dev.sandwall.cli;

import dev.sandwall.firewall.analysis.Story;
import dev.sandwall.firewall.rules.Rules;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description = "Send one packet through rules, and tell its way hook by hook.",
    sortOptions = false,
    footer = {"", "Exit: 0 it was observed, whatever its fate; 2 bad input; 3 could not measure."})
final class ExplainCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Parameters(arity = "1..*", paramLabel = "RULES", description = "Rules files, loaded in order.")
  private List<Path> files = List.of();

  @Mixin private PacketOptions packet = new PacketOptions();

  @Option(
      names = "--beside",
      paramLabel = "RULES",
      description = "Infer the network from these rules too, as diff does.")
  private List<Path> beside = new ArrayList<>();

  @Mixin private AnswerOptions answer = new AnswerOptions();

  @Mixin private SiteOptions options = new SiteOptions();
  @Mixin HelpOption help = new HelpOption();

  ExplainCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    List<Rules> rules = SiteOptions.rules(files);
    List<List<Rules>> rulesets =
        beside.isEmpty() ? List.of(rules) : List.of(rules, SiteOptions.rules(beside));
    Story story =
        options.examine(terminal, rulesets, (site, _) -> Story.of(site, rules, packet.in(site)));
    answer.print(terminal, () -> options.text(terminal).of(story), json -> json.write(story));
    return ExitCode.OK;
  }
}
