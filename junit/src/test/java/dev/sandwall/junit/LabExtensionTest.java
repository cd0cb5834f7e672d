package dev.sandwall.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.lab.LabSettings;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Identity;
import dev.sandwall.firewall.traffic.Packet;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.extension.RegisterExtension;

class LabExtensionTest {
  @RegisterExtension
  static final LabExtension LAB =
      LabExtension.of(
              Topology.simple(),
              Rules.of("table inet f { chain out { type filter hook output priority 0; }; }"),
              Rules.of("add rule inet f out meta skuid backup-agent drop"))
          .with(LabSettings.DEFAULT.withUsers(Map.of("backup-agent", 0)));

  private static final List<Lab> LABS = new ArrayList<>();

  @BeforeEach
  void remember(Lab lab) {
    LABS.add(lab);
  }

  @RepeatedTest(2)
  void loadsTheRulesInOrderWithTheSettings(Lab lab) {
    Packet packet = Packet.udp(53).from("firewall").as(Identity.user("backup-agent"));

    assertThat(lab).isSameAs(LABS.getLast());
    assertThat(lab.send(packet).verdict()).isEqualTo(Verdict.DROP);
  }

  @AfterAll
  static void eachTestHadItsOwnLabWhichIsClosed() {
    assertThat(LABS)
        .hasSize(2)
        .doesNotHaveDuplicates()
        .allSatisfy(lab -> assertThatThrownBy(lab::ruleset).hasMessageContaining("closed"));
  }
}
