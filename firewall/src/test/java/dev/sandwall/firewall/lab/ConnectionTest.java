package dev.sandwall.firewall.lab;

import static dev.sandwall.firewall.Fixtures.chain;
import static dev.sandwall.firewall.Fixtures.problemOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.Fixtures;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.step.ExpectedArrival;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Connection;
import dev.sandwall.firewall.traffic.ConnectionReport;
import dev.sandwall.firewall.traffic.ConnectionReport.Result;
import dev.sandwall.firewall.traffic.Identity;
import dev.sandwall.firewall.traffic.Program;
import org.junit.jupiter.api.Test;

class ConnectionTest {
  @Test
  void eachSettingReachesTheRules() {
    String only =
        "policy drop; meta skuid 7 meta skgid 7 ip saddr 10.9.9.9 udp sport 999 udp length 108 accept";
    Connection plain = Connection.udp(53).from("firewall");
    Connection all =
        plain.as(Identity.user(7)).withSource("10.9.9.9").withSourcePort(999).withPayloadSize(100);
    try (var lab = Fixtures.lab(chain("output", only))) {
      assertThat(lab.connect(plain).arrival()).isNull();
      assertThat(lab.connect(all.as(new Identity(null, "7"))).arrival()).isNull();
      ConnectionReport report = lab.connect(all);
      ExpectedArrival client = ExpectedArrival.at("client");
      assertThat(client.from("10.9.9.9").to("10.0.0.1").isMetBy(report.arrival())).isTrue();
      assertThat(client.from("10.0.0.2").isMetBy(report.arrival())).isFalse();
      assertThat(client.to("10.0.0.2").isMetBy(report.arrival())).isFalse();
    }
  }

  @Test
  void natThatNeverRepeatsAPortIsAnErrorAndNoResult() {
    String nat =
        "table ip t { chain c { type nat hook prerouting priority -100; udp dport 1 redirect to :udp sport; }; }";
    try (var lab = Fixtures.lab(Rules.of(nat))) {
      assertThat(lab.connect(Connection.udp(1).withSourcePort(5)).result())
          .isEqualTo(Result.CONNECTED);
      Problem problem = problemOf(() -> lab.connect(Connection.udp(1)));
      assertThat(problem.kind()).isEqualTo(Problem.Kind.ORACLE);
      assertThat(problem.message()).contains("each of 16 attempts to another port");
    }
  }

  @Test
  void whatCannotBeUsedIsNamedAndLeavesTheLabUsable() {
    try (var lab = Lab.start(Topology.simple())) {
      assertThat(problemOf(() -> lab.reuse("absent")).message()).contains("\"absent\"");
      lab.run(Program.of("socat", "TCP-LISTEN:5", "-").from("client").inBackground());
      assertThat(problemOf(() -> lab.connect(Connection.tcp(80).withSourcePort(5))).message())
          .isEqualTo("cannot send from port 5 of 0.0.0.0: Address already in use");
      assertThat(lab.connect(Connection.tcp(80).withSourcePort(6)).result())
          .isEqualTo(Result.CONNECTED);
    }
  }

  @Test
  void anAnswerTooBigForItsWayBackIsSentAgainInFragments() {
    Topology narrow =
        Topology.of(
                Interface.ethernet("wan", "fd01::1/64").withMtu(1280),
                Interface.ethernet("lan", "fd02::1/64"))
            .with(Host.on("wan", "client", "fd01::2/64"))
            .with(Host.on("lan", "server", "fd02::2/64"));
    Connection large = Connection.udp(53).from("client").to("fd02::2").withPayloadSize(1400);
    try (var lab = Lab.start(narrow)) {
      assertThat(lab.connect(large).result()).isEqualTo(Result.CONNECTED);
    }
    try (var lab = Fixtures.lab(narrow, chain("output", "icmpv6 type packet-too-big drop"))) {
      ConnectionReport report = lab.connect(large);
      assertThat(report.result()).isEqualTo(Result.UNANSWERED);
      assertThat(report.cause()).contains("the payload arrived", "packet-too-big");
    }
  }

  @Test
  void aKeptStreamThatLostAllOfALongMessageWaitsForItsRetransmission() {
    try (var lab = Lab.start(Topology.simple())) {
      assertThat(lab.connect(Connection.tcp(22).withPayloadSize(200_000).keep("ssh")).result())
          .isEqualTo(Result.CONNECTED);
      lab.load(chain("input", "tcp dport 22 drop"));
      assertThat(lab.reuse("ssh").result()).isEqualTo(Result.BLOCKED);
      lab.load(Rules.of("flush ruleset"));
      assertThat(lab.reuse("ssh").result()).isEqualTo(Result.CONNECTED);
    }
  }

  @Test
  void aServerWithNoRouteBackLeavesItUnanswered() {
    try (var lab = Lab.start(Topology.simple())) {
      ConnectionReport report = lab.connect(Connection.udp(53).withSource("203.0.113.9"));
      assertThat(report.result()).isEqualTo(Result.UNANSWERED);
      assertThat(report.cause())
          .isEqualTo("it reached firewall, but no answer came back through the firewall");
    }
  }
}
