package dev.sandwall.firewall.suite;

import dev.sandwall.firewall.step.Step;
import dev.sandwall.firewall.topology.Topology;
import java.nio.file.Path;

/** A kind of step that a program adds to those of this module. */
public interface StepKind {
  /**
   * Reads what stands behind the step's key.
   *
   * @param directory where the suite's relative paths start
   */
  Step read(Value value, Topology topology, Path directory);
}
