package dev.sandwall.firewall.lab;

import static dev.sandwall.firewall.Fixtures.problemOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.step.ConnectStep;
import dev.sandwall.firewall.step.Expectation;
import dev.sandwall.firewall.step.PacketStep;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Preset;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Connection;
import dev.sandwall.firewall.traffic.ConnectionReport.Result;
import dev.sandwall.firewall.traffic.Packet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the Java API checks and derives before a lab exists. */
class RequestsTest {
  @Test
  void mistakesThatASuiteCannotMakeAreRefused() {
    List<Expectation> verdict = List.of(new Expectation.HasVerdict(Verdict.DROP));
    List<Expectation> result = List.of(new Expectation.HasResult(Result.BLOCKED));
    assertThat(problemOf(() -> Packet.ping().withTtl(256)).message())
        .isEqualTo("ttl must be 0 to 255, not 256");
    assertThat(
            problemOf(() -> new ConnectStep(Connection.ping(), Result.BLOCKED, verdict)).message())
        .contains("no verdict");
    assertThat(problemOf(() -> new PacketStep(Packet.ping(), result, null)).message())
        .contains("a packet has a verdict");
    assertThat(
            problemOf(() -> Topology.of(Interface.tunnel("a"), Interface.ethernet("a"))).message())
        .contains("two interfaces");
    assertThat(problemOf(() -> Preset.SIMPLE.topology(Map.of("hostv4", Cidr.all(false)))).hint())
        .contains("host_v4");
  }

  @ParameterizedTest
  @CsvSource({
    "net.ipv4.conf.eth0.5.rp_filter",
    "net.ipv4.conf.eth0/5.rp_filter",
    "net/ipv4/conf/eth0.5/rp_filter"
  })
  void aSysctlMayBeSpeltInEachWayThatSysctlTakes(String name) {
    assertThat(Topology.sysctlPath(name)).isEqualTo("ipv4/conf/eth0.5/rp_filter");
  }

  @Test
  void freshPortsSkipThoseInUseUntilAllAreSpent() {
    var ports = new FreshPorts();
    ports.markUsed(Ports.range(32768, 60998));
    assertThat(List.of(ports.next(), ports.next())).containsExactly(60999, 32768);
  }
}
