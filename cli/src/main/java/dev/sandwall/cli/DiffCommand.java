package dev.sandwall.cli;

import dev.sandwall.firewall.analysis.Difference;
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
    name = "diff",
    description = "Show the packets that two rulesets treat differently, in any formats.",
    sortOptions = false,
    footer = {
      "",
      "Exit: 0 no difference was found, 1 one was, 2 bad input, 3 could not measure, or the rules differ only in what probes cannot vary."
    })
final class DiffCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Parameters(
      index = "0",
      paramLabel = "OLD",
      description = "A rules file, or several: rules.v4,rules.v6")
  private Path oldFiles = Path.of("");

  @Parameters(index = "1", paramLabel = "NEW", description = "The same.")
  private Path newFiles = Path.of("");

  @Mixin private AnswerOptions answer = new AnswerOptions();

  @Mixin private PageOption page = new PageOption();

  @Mixin private SiteOptions options = new SiteOptions();
  @Mixin HelpOption help = new HelpOption();

  DiffCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    List<Rules> old = SiteOptions.rules(List.of(oldFiles));
    List<Rules> fresh = SiteOptions.rules(List.of(newFiles));
    page.check();
    Difference difference =
        options.examine(
            terminal,
            List.of(old, fresh),
            (site, progress) -> Difference.of(site, old, fresh, progress));
    Replay replay = options.replay(List.of(newFiles), oldFiles);
    answer.print(
        terminal,
        () -> options.text(terminal).of(difference, replay),
        json -> json.write(difference, options.replay(List.of(oldFiles), newFiles), replay));
    page.write(() -> AnalysisHtml.of(difference, replay));
    if (difference.isUndecided() || !difference.isComplete()) {
      return ExitCode.NOT_MEASURED;
    }
    return difference.changes().isEmpty() ? ExitCode.OK : ExitCode.FAILED;
  }
}
