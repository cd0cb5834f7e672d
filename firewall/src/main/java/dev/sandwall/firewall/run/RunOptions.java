package dev.sandwall.firewall.run;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.LabSettings;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How tests are run.
 *
 * @param jobs how many at once
 * @param pcapDirectory where each test's traffic is written, a file for each interface
 * @param listsConntrack whether results hold conntrack entries. The kernel walks the whole
 *     machine's table to list them, which takes longer than all the rest of a small test.
 */
public record RunOptions(
    int jobs, LabSettings lab, @Nullable Path pcapDirectory, boolean listsConntrack) {
  public static final int MOST_JOBS = 1024;

  public static final RunOptions DEFAULT =
      new RunOptions(
          Math.min(MOST_JOBS, Runtime.getRuntime().availableProcessors()),
          LabSettings.DEFAULT,
          null,
          true);

  public RunOptions {
    if (jobs < 1 || jobs > MOST_JOBS) {
      throw SandwallException.badInput("the number of jobs must be 1 to " + MOST_JOBS);
    }
  }
}
