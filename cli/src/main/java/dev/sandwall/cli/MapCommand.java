package dev.sandwall.cli;

import dev.sandwall.firewall.analysis.FirewallMap;
import dev.sandwall.firewall.analysis.report.AnalysisHtml;
import dev.sandwall.firewall.analysis.report.Replay;
import dev.sandwall.firewall.rules.Rules;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "map",
    description = "Show what rules leave open, from where, and by which rule.",
    sortOptions = false,
    footer = {"", "Exit: 0 mapped, 2 bad input, 3 could not measure all of it."})
final class MapCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Parameters(arity = "1..*", paramLabel = "RULES", description = "Rules files, loaded in order.")
  private List<Path> files = List.of();

  @Mixin private AnswerOptions answer = new AnswerOptions();

  @Mixin private PageOption page = new PageOption();

  @Mixin private SiteOptions options = new SiteOptions();
  @Mixin HelpOption help = new HelpOption();

  MapCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    List<Rules> rules = SiteOptions.rules(files);
    page.check();
    FirewallMap map =
        options.examine(
            terminal, List.of(rules), (site, progress) -> FirewallMap.of(site, rules, progress));
    Replay replay = options.replay(files, null);
    answer.print(
        terminal, () -> options.text(terminal).of(map, replay), json -> json.write(map, replay));
    page.write(() -> AnalysisHtml.of(map, replay));
    return map.reach().isComplete() ? ExitCode.OK : ExitCode.NOT_MEASURED;
  }
}
