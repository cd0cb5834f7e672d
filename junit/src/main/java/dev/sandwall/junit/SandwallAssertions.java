package dev.sandwall.junit;

import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.StepResult;
import dev.sandwall.firewall.traffic.CaptureReport;
import dev.sandwall.firewall.traffic.ConnectionReport;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Outcome;
import dev.sandwall.firewall.traffic.ProgramReport;
import java.util.List;

/**
 * Assertions on what a lab observed. A failure's message shows the packet's path, rule by rule.
 *
 * <pre>{@code
 * assertThat(lab.send(Packet.tcp(22))).isDropped().byRule("policy drop");
 * }</pre>
 */
public final class SandwallAssertions {
  private SandwallAssertions() {}

  public static PacketAssert assertThat(Observation packet) {
    return new PacketAssert(packet);
  }

  public static ConnectionAssert assertThat(ConnectionReport connection) {
    return new ConnectionAssert(connection);
  }

  public static ProgramAssert assertThat(ProgramReport program) {
    return new ProgramAssert(program);
  }

  public static CaptureAssert assertThat(CaptureReport capture) {
    return new CaptureAssert(capture);
  }

  public static StepAssert assertThat(StepResult step) {
    return new StepAssert(step);
  }

  public static TestAssert assertThat(TestResult test) {
    return new TestAssert(test);
  }

  /** Assertions that every packet of a sweep must meet. */
  public static SweepAssert assertThatEvery(List<Outcome> sweep) {
    return new SweepAssert(sweep);
  }
}
