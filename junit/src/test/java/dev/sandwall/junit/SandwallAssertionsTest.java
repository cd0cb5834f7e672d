package dev.sandwall.junit;

import static dev.sandwall.junit.SandwallAssertions.assertThat;
import static dev.sandwall.junit.SandwallAssertions.assertThatEvery;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.step.ExpectedArrival;
import dev.sandwall.firewall.step.LinkStep;
import dev.sandwall.firewall.step.NoLeakStep;
import dev.sandwall.firewall.step.PacketStep;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.CaptureFilter;
import dev.sandwall.firewall.traffic.Connection;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.firewall.traffic.Program;
import dev.sandwall.firewall.traffic.Reply;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SandwallAssertionsTest {
  @RegisterExtension
  static final LabExtension LAB =
      LabExtension.of(
          Topology.simple(),
          Rules.of(
              """
              table inet filter {
                chain input {
                  type filter hook input priority 0; policy drop;
                  tcp dport 80 accept comment "100%s web"
                  tcp dport 113 reject with tcp reset
                }
                chain output {
                  type filter hook output priority 0; policy accept;
                  udp dport 53 drop
                }
              }
              """));

  @Test
  void packets(Lab lab) {
    var web = assertThat(lab.send(Packet.tcp(80)));
    var ssh = assertThat(lab.send(Packet.tcp(22)));

    web.isAccepted().inChain("input").byRule("dport 80").arrives(ExpectedArrival.at("firewall"));
    ssh.isDropped().hasReply(Reply.NONE);
    assertThat(lab.send(Packet.tcp(113))).isRejected().isDropped().hasReply(Reply.TCP_RESET);
    assertThat(lab.send(Packet.tcp(80).to("192.0.2.9"))).isLost();
    fails(web::isDropped, "expected DROP, observed ACCEPT", "in by veth-nse", "100%s web");
    fails(ssh::isAccepted, "expected ACCEPT, observed DROP", "policy drop");
    fails(ssh::isRejected, "expected REJECT");
    fails(ssh::isLost, "expected LOST");
    fails(() -> ssh.hasReply(Reply.TCP_RESET), "expected the reply tcp-reset");
    fails(() -> ssh.arrives(ExpectedArrival.at("firewall")), "no arrival");
    fails(() -> web.inChain("output"), "in chain output");
    fails(() -> web.as("the shop").byRule("443"), "[the shop]", "rule with \"443\"");
  }

  @Test
  void sweeps(Lab lab) {
    var closed = lab.sweep(Packet.tcp(1).toPorts(Ports.range(81, 200)));
    var mixed = lab.sweep(Packet.tcp(1).toPorts(Ports.range(1, 200)));

    assertThatEvery(closed).isDropped().inChain("input");
    fails(() -> assertThatEvery(mixed).isDropped(), "observed ACCEPT", "tcp dport 80 accept");
    assertThatThrownBy(() -> assertThatEvery(List.of())).hasMessageContaining("no outcomes");
  }

  @Test
  void connections(Lab lab) {
    var web = assertThat(lab.connect(Connection.tcp(80)));
    var ssh = assertThat(lab.connect(Connection.tcp(22)));

    web.isConnected().arrives(ExpectedArrival.at("firewall").onPort(80));
    ssh.isBlocked().byRule("policy drop");
    assertThat(lab.connect(Connection.tcp(113))).isRefused();
    fails(ssh::isConnected, "expected connected, observed blocked", "policy drop");
    fails(ssh::isRefused, "expected refused");
    fails(web::isBlocked, "expected blocked");
    fails(() -> web.arrives(ExpectedArrival.at("client")), "arrival at host client");
  }

  @Test
  void programs(Lab lab) {
    var query = Program.of("bash", "-c", "echo asking; echo >/dev/udp/10.0.0.1/53");
    var blocked = assertThat(lab.run(query.from("firewall")));
    var sleeping = assertThat(lab.run(Program.of("sleep", "600").from("client").inBackground()));

    assertThat(lab.run(Program.of("true").from("client"))).succeeded();
    blocked.exitedWith(1).printed("asking");
    fails(blocked::succeeded, "expected exit 0, observed exit 1", "udp dport 53 drop", "| asking");
    fails(() -> blocked.printed("answered"), "output with \"answered\"");
    fails(sleeping::succeeded, "observed running");
  }

  @Test
  void captures(Lab lab) {
    try (var capture = lab.capture("veth-nse")) {
      lab.send(Packet.udp(53).from("firewall"));
      assertThat(capture.stop()).hasNoLeak();
    }
    try (var capture = lab.capture("veth-nse")) {
      lab.send(Packet.udp(123).from("firewall"));
      fails(assertThat(capture.stop())::hasNoLeak, "1 frame leaked", "policy accept");
    }
  }

  @Test
  void steps(Lab lab) {
    var wrong = PacketStep.expecting(Verdict.ACCEPT, Packet.tcp(22));
    var broken =
        new NoLeakStep("veth-nse", CaptureFilter.DEFAULT, List.of(new LinkStep("eth9", false)));

    assertThat(PacketStep.expecting(Verdict.DROP, Packet.tcp(22)).run(lab)).passed();
    fails(assertThat(wrong.run(lab))::passed, "expected ACCEPT, observed DROP");
    assertThatThrownBy(assertThat(broken.run(lab))::passed)
        .isInstanceOf(SandwallException.class)
        .hasMessageContaining("eth9");
  }

  private static void fails(ThrowingCallable assertion, String... words) {
    assertThatThrownBy(assertion).isInstanceOf(AssertionError.class).hasMessageContainingAll(words);
  }
}
