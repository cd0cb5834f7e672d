package dev.sandwall.firewall.analysis.model;

import dev.sandwall.firewall.rules.Rule;
import java.util.HashMap;
import java.util.Map;

/** A ruleset in a network, for one family. Its partitions share what they work out of its sets. */
public final class Model {
  final Bytecode code;
  final Wiring wiring;
  final Interpreter interpreter;

  /** What the kernel did with rules about which an earlier partition had to guess. */
  final Map<Rule, Boolean> answers = new HashMap<>();

  public Model(Bytecode code, Wiring wiring) {
    this.code = code;
    this.wiring = wiring;
    this.interpreter = new Interpreter(code, wiring);
  }

  public Partition partition(Stage stage) {
    return new Partition(this, stage);
  }

  /** Tells later partitions whether a rule's match that probes cannot steer holds for them. */
  public void learn(Rule rule, boolean matches) {
    answers.put(rule, matches);
  }
}
