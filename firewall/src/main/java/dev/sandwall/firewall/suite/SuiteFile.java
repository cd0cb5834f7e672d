package dev.sandwall.firewall.suite;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.run.FirewallTest;
import dev.sandwall.firewall.run.TestCase;
import dev.sandwall.firewall.step.Step;
import dev.sandwall.firewall.topology.Topology;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One suite: its defaults, and its tests, each of which is read or refused on its own. */
final class SuiteFile {
  static final List<String> KEYS =
      List.of("tests", "rules", "rules_file", "topology", "network", "users");
  static final List<String> TEST_KEYS =
      List.of("name", "rules", "rules_file", "topology", "network", "users", "packets", "steps");

  /** Values are compared by identity, so tests that share a topology's text share the topology. */
  private record TopologyKey(@Nullable Value topology, @Nullable Value network) {}

  private final SuiteReader options;
  private final Path directory;
  private final Fields defaults;
  private final RulesReader rules;
  private final Map<TopologyKey, Topology> topologies = new HashMap<>();

  SuiteFile(SuiteReader options, Value root, Path directory) {
    this.options = options;
    this.directory = directory;
    this.rules = new RulesReader(directory);
    if (!root.isMapping()) {
      throw root.error("a suite is a mapping with a list of \"tests\"", null);
    }
    defaults = root.fields();
    defaults.allowOnly(
        KEYS,
        entry ->
            entry.name().startsWith("x-")
                || entry.name().equals("$schema")
                || (options.nse() && holdsAnchor(entry.value())));
  }

  List<TestCase> tests() {
    Value list = defaults.require("tests");
    if (list.list().isEmpty()) {
      throw list.error("the suite has no tests", null);
    }
    var tests = new ArrayList<TestCase>();
    for (Value entry : list.list()) {
      String name = "Test case " + (tests.size() + 1);
      try {
        name = nameOf(entry, name);
        tests.add(test(name, entry));
      } catch (SandwallException e) {
        tests.add(new TestCase.Invalid(name, entry.location(), e.problem().orAt(entry.location())));
      }
    }
    return tests;
  }

  /** Found before the keys are checked, so that a test with a bad one is still named. */
  private static String nameOf(Value entry, String unnamed) {
    for (int i = 0; entry.isMapping() && i < entry.children.size(); i += 2) {
      Value value = entry.children.get(i + 1);
      if (entry.children.get(i).text().equals("name") && value.shape == Value.Shape.SCALAR) {
        return value.text().strip();
      }
    }
    return entry.fields().read("name", Value::text, unnamed);
  }

  private FirewallTest test(String name, Value entry) {
    Fields own = entry.fields(TEST_KEYS);
    Topology topology = topology(own);
    List<Rules> loaded = rules.read(own.has("rules") || own.has("rules_file") ? own : defaults);
    own.notBoth("packets", "steps", "write the packets as \"- packet:\" steps");
    var reader = new StepReader(topology, directory, rules, options.extraKinds());
    List<Step> steps =
        own.read("packets", reader::packets, own.read("steps", reader::steps, List.of()));
    if (loaded.isEmpty() && !reader.loadsRules()) {
      throw entry.error(
          "the test has no rules", "add \"rules\" or \"rules_file\", here or at the top");
    }
    Map<String, Integer> users =
        (own.has("users") ? own : defaults).read("users", SuiteFile::users, Map.of());
    return new FirewallTest(name, entry.location(), topology, users, loaded, steps);
  }

  private Topology topology(Fields own) {
    Value topology = (own.has("topology") ? own : defaults).get("topology");
    // The default addresses are for the presets, and say nothing to a topology of one's own.
    boolean inheritsNetwork =
        !own.has("network") && !(own.has("topology") && own.require("topology").isMapping());
    Value network = (inheritsNetwork ? defaults : own).get("network");
    return topologies.computeIfAbsent(
        new TopologyKey(topology, network),
        _ -> {
          Topology read = TopologyReader.read(topology, network);
          return options.nse() && read.kind() == Topology.Kind.IMPLIED
              ? read.as(Topology.Kind.PRESET)
              : read;
        });
  }

  private static Map<String, Integer> users(Value mapping) {
    var users = new HashMap<String, Integer>();
    for (Fields.Entry entry : mapping.fields().entries()) {
      if (!entry.name().matches("[A-Za-z_][\\w.@-]*\\$?")) {
        throw entry.key().error("\"" + entry.name() + "\" cannot name a user", null);
      }
      users.put(entry.name(), entry.value().integer(0, Integer.MAX_VALUE));
    }
    return users;
  }

  private static boolean holdsAnchor(Value value) {
    return value.anchored || value.children.stream().anyMatch(SuiteFile::holdsAnchor);
  }
}
