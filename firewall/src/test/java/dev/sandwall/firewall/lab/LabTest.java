package dev.sandwall.firewall.lab;

import static dev.sandwall.firewall.Fixtures.chain;
import static dev.sandwall.firewall.Fixtures.problemOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.sandwall.firewall.Fixtures;
import dev.sandwall.firewall.net.Mac;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.net.TcpFlag;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Route;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Connection;
import dev.sandwall.firewall.traffic.Identity;
import dev.sandwall.firewall.traffic.Outcome;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.firewall.traffic.Program;
import dev.sandwall.firewall.traffic.ProgramReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

class LabTest {
  private static final Topology ROUTER =
      Topology.of(
              Interface.ethernet("wan", "192.0.2.1/24").withMtu(1400),
              Interface.ethernet("lan", "10.0.0.1/24"))
          .with(Host.on("wan", "internet", "192.0.2.2/24"))
          .with(Host.on("lan", "laptop", "10.0.0.2/24"));

  @Test
  void aPathNamesEachRuleAndTranslation() {
    Rules rules =
        Rules.of(
            """
            table ip t {
              chain pre { type nat hook prerouting priority -100; tcp dport 8080 dnat to 10.0.0.2:80; }
              chain check { counter; return; }
              chain allow { accept; }
              chain forward { type filter hook forward priority 0; jump check; goto allow; }
            }""");
    try (var lab = Fixtures.lab(ROUTER, rules)) {
      assertThat(lab.send(Packet.tcp(8080).from("internet")).path())
          .map(
              event ->
                  switch (event) {
                    case TraceEvent.Entered in -> "in " + in.interfaceName();
                    case TraceEvent.Matched match ->
                        match.hook() + " " + match.action() + " " + match.rule().location();
                    case TraceEvent.Translated now -> now.flow().toString();
                    case TraceEvent.Passed out -> "out " + out.interfaceName();
                  })
          .containsExactly(
              "in wan",
              "PREROUTING ACCEPT <rules>:2",
              "tcp 192.0.2.2:32768 > 10.0.0.2:80",
              "FORWARD JUMP <rules>:5",
              "FORWARD CONTINUE <rules>:3",
              "FORWARD RETURN <rules>:3",
              "FORWARD GOTO <rules>:5",
              "FORWARD ACCEPT <rules>:4",
              "out lan");
      assertThat(lab.conntrack(5).getFirst().reply())
          .hasToString("tcp 10.0.0.2:80 > 192.0.2.2:32768");
    }
  }

  @Test
  void aSweepIsGroupedByVerdictAndRule() {
    try (var lab =
        Fixtures.lab(chain("input", "tcp dport { 22, 100-199 } drop\ntcp dport 23 reject"))) {
      List<Outcome> outcomes = lab.sweep(Packet.tcp(1).toPorts(Ports.range(1, 5000)));
      assertThat(outcomes)
          .extracting(
              one -> one.example().verdict(),
              Outcome::count,
              one -> one.destinationPorts().toString())
          .containsExactly(
              tuple(Verdict.ACCEPT, 4898, "1-21, 24-99, 200-5000"),
              tuple(Verdict.DROP, 101, "22, 100-199"),
              tuple(Verdict.REJECT, 1, "23"));
      assertThat(problemOf(() -> lab.send(Packet.tcp(1).times(2))).hint()).isEqualTo("use sweep");
    }
  }

  @Test
  void eachSettingOfAPacketReachesTheRules() {
    String all =
        "ether saddr 02:00:00:00:00:99 vlan id 0 ip saddr 192.0.2.7 ip ttl 9 ip dscp 10 tcp sport 7"
            + " tcp flags == fin ip length 50 @th,160,8 0x61 ip frag-off 0x4000 drop";
    Packet packet =
        Packet.tcp(80)
            .withSourceMac(Mac.parse("02:00:00:00:00:99"))
            .withVlan(0)
            .withSource("192.0.2.7")
            .withTtl(9)
            .withDscp(10)
            .withSourcePorts(Ports.of(7))
            .withFlags(TcpFlag.FIN)
            .withPayload("a")
            .withPayloadSize(10)
            .withDontFragment(true);
    Rules rules =
        Rules.of(
            "table netdev t { chain c { type filter hook ingress device veth-nse priority 0; "
                + all
                + "; icmp code 5 drop; }; }");
    try (var lab = Fixtures.lab(rules)) {
      assertThat(lab.send(packet).verdict()).isEqualTo(Verdict.DROP);
      assertThat(lab.send(packet.withTtl(10)).verdict()).isEqualTo(Verdict.ACCEPT);
      assertThat(lab.send(Packet.ping().withIcmpCode(5)).verdict()).isEqualTo(Verdict.DROP);
    }
  }

  @Test
  void aLostPacketHasItsLikelyCause() {
    Packet out = Packet.udp(53).from("laptop").to("192.0.2.2");
    try (var lab = Lab.start(ROUTER.withSysctl("net.ipv4.conf.lan.rp_filter", "1"))) {
      assertThat(lab.send(out).cause()).isNull();
      assertThat(lab.send(out.withTtl(1)).cause()).isEqualTo("its TTL ran out");
      assertThat(lab.send(out.to("203.0.113.1")).cause())
          .isEqualTo("the firewall has no route to 203.0.113.1");
      assertThat(lab.send(out.withSource("192.0.2.9")).cause()).contains("rp_filter");
      assertThat(lab.send(out.withSource("127.0.0.1")).cause()).contains("martian");
      assertThat(lab.send(out.to("239.1.1.1")).cause()).contains("not joined");
      assertThat(lab.send(out.withVlan(5)).cause()).contains("VLAN 5");
      assertThat(lab.send(out.withPayloadSize(1450).withDontFragment(true)).cause())
          .contains("MTU of wan, 1400");
      assertThat(lab.send(out.from("firewall").to("203.0.113.1")).cause())
          .contains("the sender has no route");
      assertThat(lab.connect(Connection.tcp(80).from("laptop").to("192.0.2.99")).cause())
          .contains("no neighbour answered");
    }
    try (var lab = Lab.start(Topology.simple())) {
      assertThat(lab.send(Packet.tcp(80).to("10.0.0.9")).cause()).contains("does not forward");
    }
  }

  @Test
  void routesDecideTheWayAndTheSource() {
    try (var lab =
        Lab.start(
            ROUTER
                .with(Route.defaultVia("192.0.2.2"))
                .with(Route.through("lan", "172.16.0.0/12")))) {
      Packet own = Packet.udp(53).from("firewall");
      assertThat(lab.send(own.to("203.0.113.1")).arrival())
          .hasToString("internet as udp 192.0.2.1:32768 > 203.0.113.1:53");
      assertThat(lab.send(own.to("172.16.0.1")).flow().source()).hasToString("10.0.0.1");
    }
  }

  @Test
  void aSysctlThatALabLacksIsBadInput() {
    assertThat(problemOf(() -> Lab.start(ROUTER.withSysctl("net.ipv4.no_such", "1"))).message())
        .startsWith("cannot set net.ipv4.no_such");
  }

  @Test
  void anUnknownUserIsNamed() {
    try (var lab = Lab.start(Topology.simple())) {
      Packet packet = Packet.udp(53).from("firewall").as(Identity.user("no-such-user"));
      assertThat(problemOf(() -> lab.send(packet)).hint()).contains("users: {no-such-user: 1001}");
    }
  }

  @Test
  void aProgramsDropsAreReported() {
    try (var lab = Fixtures.lab(chain("output", "tcp dport 80 reject"))) {
      ProgramReport report = lab.run(Program.of("curl", "-sS", "http://10.0.0.1/"));
      assertThat(report.exitCode()).isEqualTo(7);
      assertThat(report.drops())
          .singleElement()
          .satisfies(drop -> assertThat(drop.decidedBy().text()).isEqualTo("tcp dport 80 reject"));
    }
  }

  @Test
  void aProgramCannotReachTheMachinesRunDirectory() throws IOException {
    try (var real = Files.list(Path.of("/run"));
        var lab = Lab.start(Topology.simple())) {
      List<String> names = real.map(path -> path.getFileName().toString()).toList();
      assertThat(names).isNotEmpty();
      String probe = "/run/sandwall-test-" + UUID.randomUUID();
      assertThat(lab.run(Program.of("touch", probe)).exitCode()).isZero();
      assertThat(Path.of(probe)).doesNotExist();
      assertThat(lab.run(Program.of("find", "/run", "-type", "s")).output()).isEmpty();
    }
  }

  @Test
  void programsAndTheirDetachedChildrenEndWithTheLab() {
    String mark = "600." + System.nanoTime();
    try (var lab = Lab.start(Topology.simple())) {
      lab.run(Program.of("sh", "-c", "setsid sleep " + mark + " >/dev/null 2>&1 &"));
      assertThat(lab.run(Program.of("sleep", mark).from("client").inBackground()).exitCode())
          .isNull();
      assertThat(sleepers(mark)).isEqualTo(2);
    }
    assertThat(sleepers(mark)).isZero();
  }

  @Test
  void connectDoesNotMistakeAProgramsListenerForItsOwn() {
    try (var lab = Lab.start(Topology.simple())) {
      lab.run(
          Program.of("socat", "-d", "-d", "TCP-LISTEN:80", "-")
              .inBackground()
              .readyWhen("listening"));
      assertThat(problemOf(() -> lab.connect(Connection.tcp(80))).message())
          .contains("where a program listens");
    }
  }

  @Test
  void labsLeaveTheCallersNamespaceAlone() throws IOException {
    Path namespace = Path.of("/proc/thread-self/ns/net");
    Path before = Files.readSymbolicLink(namespace);
    List<String> state = hostState();
    try (var lab = Fixtures.lab(ROUTER, chain("forward", "ct state new counter"))) {
      lab.connect(Connection.tcp(80).from("laptop").to("192.0.2.2"));
      assertThat(Files.readSymbolicLink(namespace)).isEqualTo(before);
      assertThat(hostState()).isEqualTo(state);
    }
  }

  @Test
  void aVirtualThreadCanUseALabAndNoCarrierStaysPinned() throws Exception {
    int processors = Runtime.getRuntime().availableProcessors();
    try (var threads = Executors.newVirtualThreadPerTaskExecutor();
        var lab = Lab.start(Topology.simple())) {
      for (int i = 0; i < 20; i++) {
        assertThat(threads.submit(() -> lab.connect(Connection.tcp(80)).arrival().host()).get())
            .isEqualTo("firewall");
        assertThat(threads.submit(() -> Runtime.getRuntime().availableProcessors()).get())
            .isEqualTo(processors);
      }
    }
  }

  @Test
  void aClosedLabRefusesWork() {
    Lab lab = Lab.start(Topology.simple());
    lab.close();
    lab.close();
    assertThat(problemOf(() -> lab.send(Packet.tcp(80))).message()).endsWith("it is closed");
  }

  @Test
  void thisMachineHasEveryAbility() {
    assertThat(Machine.examine())
        .hasSize(10)
        .allSatisfy(ability -> assertThat(ability.problem()).isNull());
  }

  @Test
  void aQueueThatNoProgramReadsLosesThePacket() {
    String dump = "*filter\n-A INPUT -p udp --dport 1 -j NFQUEUE\nCOMMIT";
    try (var lab = Fixtures.lab(Rules.of(dump, Rules.Format.IPTABLES))) {
      assertThat(lab.send(Packet.udp(1)).cause()).contains("handed it to a program", "NFQUEUE");
      assertThat(lab.send(Packet.udp(2)).verdict()).isEqualTo(Verdict.ACCEPT);
    }
  }

  @Test
  void aProgramRunsAsItsUser() {
    try (var lab = Lab.start(Topology.simple())) {
      Program id = Program.of("id", "-u").in(Path.of("/"));
      assertThat(lab.run(id.as(Identity.user(7))).output()).isEqualTo("7\n");
      assertThat(lab.run(id).output()).isEqualTo("0\n");
    }
  }

  @Test
  void aFloodFromAProgramIsFollowedToItsEnd() {
    String flood =
        "exec 3>/dev/udp/10.0.0.2/1; for i in {1..20000}; do echo >&3; done; echo >/dev/udp/10.0.0.2/2";
    try (var lab = Fixtures.lab(chain("input", "udp dport 1 drop; udp dport 2 drop"))) {
      assertThat(lab.run(Program.of("bash", "-c", flood).from("client")).drops())
          .map(drop -> drop.decidedBy().text())
          .containsExactly("udp dport 1 drop", "udp dport 2 drop");
    }
  }

  @Test
  void anInterruptEndsTheWaitForAProgramAndIsKept() {
    try (var lab = Lab.start(Topology.simple())) {
      lab.run(Program.of("true"));
      Thread.currentThread().interrupt();
      assertThat(problemOf(() -> lab.run(Program.of("sleep", "600"))).message())
          .contains("interrupted");
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void ipv6StaysOffWhereTheTopologyTurnsItOffOrALinkIsDown() {
    Packet ping = Packet.ping().to("fd00:1::2");
    try (var lab =
        Lab.start(Topology.gateway().withSysctl("net.ipv6.conf.vrh-0.disable_ipv6", "1"))) {
      lab.setLink("vrh-0", true);
      lab.setLink("vrh-0", false);
      lab.setLink("vrh-0", true);
      assertThat(lab.send(ping).verdict()).isEqualTo(Verdict.LOST);
      assertThat(lab.send(ping).cause()).contains("before routing");
      assertThat(lab.connect(Connection.ping().from("server").to("fd00:2::1")).arrival())
          .isNotNull();
    }
  }

  private static List<String> hostState() throws IOException {
    return List.of(
        Files.readString(Path.of("/proc/thread-self/net/route")),
        Files.readString(Path.of("/proc/thread-self/net/if_inet6")),
        Files.readAllLines(Path.of("/proc/sys/net/ipv4/ip_forward")).getFirst(),
        Files.readAllLines(Path.of("/proc/sys/net/ipv4/icmp_ratemask")).getFirst());
  }

  private static long sleepers(String mark) {
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().commandLine().orElse("").matches("\\S*sleep " + mark))
        .count();
  }
}
