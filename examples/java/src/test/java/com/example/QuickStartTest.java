package com.example;

import static dev.sandwall.junit.SandwallAssertions.assertThat;

import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Packet;
import org.junit.jupiter.api.Test;

class QuickStartTest {
  @Test
  void webIsOpenAndSshIsNot() {
    try (var lab = Lab.start(Topology.simple())) {
      lab.load(
          Rules.of(
              """
              table inet filter {
                chain input { type filter hook input priority 0; policy drop; tcp dport 80 accept; }
              }
              """));
      assertThat(lab.send(Packet.tcp(80))).isAccepted();
      assertThat(lab.send(Packet.tcp(22))).isDropped();
    }
  }
}
