package dev.sandwall.cli;

import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.analysis.StarterSuite;
import dev.sandwall.firewall.analysis.report.SuiteYaml;
import dev.sandwall.firewall.rules.Rules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "init",
    description = "Write a starter suite from what rules do today.",
    sortOptions = false,
    footer = {"", "Exit: 0 written, 2 bad input, 3 could not measure."})
final class InitCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Parameters(arity = "1..*", paramLabel = "RULES", description = "Rules files, loaded in order.")
  private List<Path> files = List.of();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description =
          "A new file, which names the rules by relative paths. Default: standard output, with absolute ones.")
  private @Nullable Path output;

  @Mixin private SiteOptions options = new SiteOptions();
  @Mixin HelpOption help = new HelpOption();

  InitCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    Path file = output;
    if (file != null && Files.exists(file)) {
      throw SandwallException.badInput(file + " exists already", "name a new file, or remove it");
    }
    List<Rules> rules = SiteOptions.rules(files);
    StarterSuite suite =
        options.examine(
            terminal, List.of(rules), (site, progress) -> StarterSuite.of(site, rules, progress));
    if (file == null) {
      terminal.out().print(SuiteYaml.of(suite, names(Path::toAbsolutePath)));
    } else {
      write(suite, file);
    }
    terminal.err().print(options.text(terminal).of(suite));
    return suite.reach().isComplete() ? ExitCode.OK : ExitCode.NOT_MEASURED;
  }

  private void write(StarterSuite suite, Path file) {
    try {
      // Real paths, since ".." leads elsewhere from a directory that is a link.
      Path directory =
          Files.createDirectories(InputFiles.directoryOf(file.toAbsolutePath())).toRealPath();
      List<String> names = names(rules -> directory.relativize(rules.toAbsolutePath().normalize()));
      Files.writeString(file, SuiteYaml.of(suite, names), StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw SandwallException.badInput("cannot write " + file + ": " + InputFiles.reason(e));
    }
  }

  private List<String> names(UnaryOperator<Path> naming) {
    return SiteOptions.files(files).stream().map(naming).map(Path::toString).toList();
  }
}
