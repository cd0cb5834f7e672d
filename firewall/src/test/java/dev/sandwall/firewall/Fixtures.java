package dev.sandwall.firewall;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.run.RunOptions;
import dev.sandwall.firewall.run.Runner;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.suite.SuiteReader;
import dev.sandwall.firewall.topology.Topology;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** What the engine's tests share. */
public final class Fixtures {
  public static final Path SUITES = Path.of("src/test/resources/suites");

  private Fixtures() {}

  /** A table "inet t" whose one chain "c" is on a hook and holds these statements. */
  public static Rules chain(String hook, String statements) {
    return Rules.of(
        "table inet t {\nchain c {\ntype filter hook %s priority 0\n%s\n}\n}"
            .formatted(hook, statements));
  }

  public static Lab lab(Rules rules) {
    return lab(Topology.simple(), rules);
  }

  public static Lab lab(Topology topology, Rules rules) {
    Lab lab = Lab.start(topology);
    lab.load(rules);
    return lab;
  }

  public static Path write(Path file, String text) {
    try {
      Files.createDirectories(file.getParent());
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static List<TestResult> run(Path suite) {
    return new Runner(RunOptions.DEFAULT).run(SuiteReader.DEFAULT.readAll(List.of(suite)));
  }

  public static List<TestResult> run(Path folder, String suite) {
    return run(write(folder.resolve("suite.yaml"), suite));
  }

  public static Problem problemOf(ThrowingCallable work) {
    SandwallException thrown = catchThrowableOfType(SandwallException.class, work);
    if (thrown == null) {
      throw new AssertionError("expected a problem, but there was none");
    }
    return thrown.problem();
  }
}
