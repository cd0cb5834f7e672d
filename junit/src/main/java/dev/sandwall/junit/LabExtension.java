package dev.sandwall.junit;

import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.lab.LabSettings;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.topology.Topology;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives each test a fresh {@link Lab} as a parameter, and closes it afterwards. The test's
 * BeforeEach and AfterEach methods get the same lab.
 *
 * <pre>
 * &#64;RegisterExtension
 * static final LabExtension LAB = LabExtension.of(Topology.simple(), Rules.file(path));
 *
 * &#64;Test
 * void sshIsClosed(Lab lab) {
 *   assertThat(lab.send(Packet.tcp(22))).isDropped();
 * }
 * </pre>
 */
public final class LabExtension implements ParameterResolver, AfterEachCallback {
  private final Topology topology;
  private final List<Rules> rules;
  private final LabSettings settings;

  private LabExtension(Topology topology, List<Rules> rules, LabSettings settings) {
    this.topology = topology;
    this.rules = rules;
    this.settings = settings;
  }

  /** Labs of this topology, with these rules loaded in order. */
  public static LabExtension of(Topology topology, Rules... rules) {
    return new LabExtension(topology, List.of(rules), LabSettings.DEFAULT);
  }

  public LabExtension with(LabSettings others) {
    return new LabExtension(topology, rules, others);
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Lab.class && context.getTestMethod().isPresent();
  }

  @Override
  public Lab resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Lab lab = store(context).get(Lab.class, Lab.class);
    if (lab == null) {
      lab = Lab.start(topology, settings);
      // Stored first, so that it is closed even if the rules do not load.
      store(context).put(Lab.class, lab);
      rules.forEach(lab::load);
    }
    return lab;
  }

  /** Closing proves that tracing was alive to the end, so it can still fail the test. */
  @Override
  public void afterEach(ExtensionContext context) {
    Lab lab = store(context).remove(Lab.class, Lab.class);
    if (lab != null) {
      lab.close();
    }
  }

  private ExtensionContext.Store store(ExtensionContext context) {
    return context.getStore(ExtensionContext.Namespace.create(this));
  }
}
