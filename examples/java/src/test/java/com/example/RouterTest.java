package com.example;

import static dev.sandwall.junit.SandwallAssertions.assertThat;
import static dev.sandwall.junit.SandwallAssertions.assertThatEvery;

import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.step.ExpectedArrival;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Route;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Connection;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.firewall.traffic.Program;
import dev.sandwall.junit.LabExtension;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RouterTest {
  static final Topology HOME =
      Topology.of(
              Interface.ethernet("wan", "203.0.113.2/24"),
              Interface.ethernet("lan", "192.168.1.1/24"))
          .with(Host.on("wan", "internet", "203.0.113.1/24"))
          .with(Host.on("lan", "web", "192.168.1.80/24"))
          .with(Route.defaultVia("203.0.113.1"));

  @RegisterExtension
  static final LabExtension LAB =
      LabExtension.of(HOME, Rules.file(Path.of("../nat-router/nftables.conf")));

  @Test
  void httpsIsForwarded(Lab lab) {
    assertThat(lab.connect(Connection.tcp(443).from("internet").to("203.0.113.2")))
        .isConnected()
        .arrives(ExpectedArrival.at("web").onPort(8443));
  }

  @Test
  void everyOtherPortIsClosed(Lab lab) {
    Ports others = Ports.range(1, 65535).except(Ports.of(443));
    Packet scan = Packet.tcp(1).toPorts(others).from("internet").to("203.0.113.2");
    assertThatEvery(lab.sweep(scan)).isDropped().inChain("input");
  }

  @Test
  void outsidersReachNothingOnTheLan(Lab lab) {
    Program probe = Program.of("bash", "-c", "echo hello >/dev/udp/192.168.1.80/53");
    try (var capture = lab.capture("lan")) {
      assertThat(lab.run(probe.from("internet"))).succeeded();
      assertThat(capture.stop()).hasNoLeak();
    }
  }
}
