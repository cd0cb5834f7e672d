package dev.sandwall.cli;

import dev.sandwall.ruby.Limits;
import dev.sandwall.ruby.Request;
import dev.sandwall.ruby.Result;
import dev.sandwall.ruby.Sandbox;
import dev.sandwall.ruby.SandboxException;
import dev.sandwall.ruby.Status;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The Ruby sandbox's lines in {@code sandwall doctor}. */
final class RubyChecks {
  private static final Request TRIAL =
      Request.of("require 'json'; print [6 * 7].to_json")
          .withLimits(Limits.DEFAULT.withTime(Duration.ofMinutes(1)));

  private RubyChecks() {}

  static List<Check> all() {
    return all(null);
  }

  /**
   * Builds a real jail and runs a script in it, since nothing less shows that the kernel agrees.
   */
  static List<Check> all(@Nullable Path ruby) {
    var checks = new ArrayList<Check>();
    try (var sandbox = Sandbox.builder().ruby(ruby).build()) {
      checks.add(new Check("ruby", sandbox.rubyVersion(), null));
      checks.add(new Check("bubblewrap, libseccomp", "installed", null));
      Result trial = sandbox.run(TRIAL);
      if (trial.status() == Status.OK && trial.stdout().equals("[42]")) {
        checks.add(new Check("ruby jail", "runs a script with every protection", null));
      } else {
        checks.add(new Check("ruby jail", "cannot run a script", String.valueOf(trial.message())));
      }
    } catch (SandboxException e) {
      checks.add(new Check("ruby sandbox", e.problem(), e.remedy()));
    }
    return checks;
  }
}
