package dev.sandwall.cli;

import dev.sandwall.firewall.analysis.report.AnalysisText;
import dev.sandwall.firewall.analysis.report.Replay;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.rules.Rules;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What the commands take that examine rules with no suite. */
final class SiteOptions {
  @Option(
      names = "--topology",
      paramLabel = "FILE",
      description =
          "The network: a topology, a suite, or saved \"ip -j addr\" and \"ip -j route\". Default: inferred from the rules.")
  private List<Path> topology = new ArrayList<>();

  @Mixin private LabOptions lab = new LabOptions();

  @Option(
      names = {"-v", "--verbose"},
      description = "List every assumption and rule, not the first ten.")
  private boolean verbose;

  /** A name that no file has may be several names with commas between them. */
  static List<Path> files(List<Path> arguments) {
    var files = new ArrayList<Path>();
    for (Path argument : arguments) {
      String[] names =
          Files.exists(argument)
              ? new String[] {argument.toString()}
              : argument.toString().split(",", -1);
      Arrays.stream(names).map(Path::of).forEach(files::add);
    }
    return files;
  }

  static List<Rules> rules(List<Path> arguments) {
    return files(arguments).stream().map(Rules::file).toList();
  }

  /** Runs an analysis in the network for some rulesets, under a progress line. */
  <T> T examine(
      Terminal terminal,
      List<List<Rules>> rulesets,
      BiFunction<Site, Consumer<String>, T> analysis) {
    try (var progress = new Progress(terminal)) {
      progress.show("reading the rules");
      Site site =
          topology.isEmpty()
              ? Site.infer(rulesets, lab.settings())
              : Site.read(files(topology), rulesets, lab.settings());
      return analysis.apply(site, progress::show);
    }
  }

  AnalysisText text(Terminal terminal) {
    return new AnalysisText(Progress.palette(terminal), verbose);
  }

  /** How "explain" builds the same lab, where the network was inferred from other rules too. */
  Replay replay(List<Path> rules, @Nullable Path other) {
    var arguments = new ArrayList<String>();
    rules.forEach(file -> arguments.add((file.toString().startsWith("-") ? "./" : "") + file));
    topology.forEach(file -> arguments.addAll(List.of("--topology", file.toString())));
    if (other != null) {
      arguments.addAll(List.of("--beside", other.toString()));
    }
    return new Replay(arguments);
  }
}
