package dev.sandwall.cli;

import dev.sandwall.firewall.analysis.Difference;
import dev.sandwall.firewall.analysis.report.AnalysisHtml;
import dev.sandwall.firewall.analysis.report.AnalysisJson;
import dev.sandwall.firewall.analysis.report.Replay;
import dev.sandwall.firewall.rules.Rules;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "diff",
    description = "Show the packets that two rulesets treat differently, in any formats.",
    sortOptions = false,
    footer = {"", "Exit: 0 no difference was found, 1 one was, 2 bad input, 3 could not measure."})
final class DiffCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Parameters(
      index = "0",
      paramLabel = "OLD",
      description = "A rules file, or several: rules.v4,rules.v6")
  private Path oldFiles = Path.of("");

  @Parameters(index = "1", paramLabel = "NEW", description = "The same.")
  private Path newFiles = Path.of("");

  @Option(names = "--format", paramLabel = "FORMAT", description = "text or json.")
  private AnswerFormat format = AnswerFormat.TEXT;

  @Option(names = "--html", paramLabel = "FILE", description = "Also write a page.")
  private @Nullable Path html;

  @Mixin private SiteOptions options = new SiteOptions();
  @Mixin HelpOption help = new HelpOption();

  DiffCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    List<Rules> old = SiteOptions.rules(List.of(oldFiles));
    List<Rules> fresh = SiteOptions.rules(List.of(newFiles));
    OutputFiles.check("--html", html);
    Difference difference;
    try (var progress = new Progress(terminal)) {
      difference = Difference.of(options.site(List.of(old, fresh)), old, fresh, progress::show);
    }
    Replay replay = options.replay(List.of(newFiles), oldFiles);
    if (format == AnswerFormat.JSON) {
      new AnalysisJson(new Suites(terminal).output())
          .write(difference, options.replay(List.of(oldFiles), newFiles), replay);
    } else {
      terminal.out().print(options.text(terminal).of(difference, replay));
    }
    if (html != null) {
      OutputFiles.write(html, AnalysisHtml.of(difference, replay));
    }
    if (!difference.before().isComplete() || !difference.after().isComplete()) {
      return ExitCode.NOT_MEASURED;
    }
    return difference.changes().isEmpty() ? ExitCode.OK : ExitCode.FAILED;
  }
}
