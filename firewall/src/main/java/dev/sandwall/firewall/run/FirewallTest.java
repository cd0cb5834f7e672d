package dev.sandwall.firewall.run;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.lab.LabSettings;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.step.Step;
import dev.sandwall.firewall.topology.Topology;
import java.util.List;
import java.util.Map;

/**
 * Rules, the network around them, and steps that run there in fresh namespaces.
 *
 * @param users numbers for the names of users and groups that this machine lacks
 */
public record FirewallTest(
    String name,
    Location location,
    Topology topology,
    Map<String, Integer> users,
    List<Rules> rules,
    List<Step> steps)
    implements TestCase {

  public FirewallTest {
    users = Map.copyOf(users);
    rules = List.copyOf(rules);
    steps = List.copyOf(steps);
    if (steps.isEmpty()) {
      throw SandwallException.badInput("a test needs packets or steps");
    }
  }

  public static FirewallTest of(String name, Topology topology, Rules rules, Step... steps) {
    return new FirewallTest(
        name, Location.of("<java>"), topology, Map.of(), List.of(rules), List.of(steps));
  }

  /** Builds its lab and loads its rules, but runs no step. */
  public Lab startLab(LabSettings settings) {
    return Lab.start(topology, settings.withUsers(users), rules);
  }

  /** Runs it now, with the default settings. */
  public TestResult run() {
    return new Runner(RunOptions.DEFAULT).run(List.of(this)).getFirst();
  }
}
