package dev.sandwall.firewall.lab;

import static dev.sandwall.firewall.Fixtures.chain;
import static dev.sandwall.firewall.Fixtures.problemOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.sandwall.firewall.Fixtures;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.report.Explanation;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.Status;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.CaptureFilter;
import dev.sandwall.firewall.traffic.CaptureReport;
import dev.sandwall.firewall.traffic.Connection;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.firewall.traffic.Program;
import dev.sandwall.firewall.traffic.TracedPacket;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CaptureTest {
  private static final String LINK = "veth-nse";
  private static final Packet DNS = Packet.udp(53).from("firewall");
  private static final Packet DROPPED = Packet.udp(9).from("firewall");

  private static final String KILL_SWITCH =
      """
      topology:
        interfaces: {wan: {addresses: [192.0.2.1/24, "2001:db8::1/64"]}}
        hosts: {internet: {interface: wan, addresses: [192.0.2.2/24, "2001:db8::2/64"]}}
      tests:
      - rules: "table %s k { chain out { type filter hook output priority 0; oif lo accept; reject; }; }"
        steps:
        - no_leak:
            interface: wan
            during: [%s]
      """;
  private static final String CURL_AND_DIG =
      """
      {run: {from: firewall, command: [curl, -sS, "http://192.0.2.2/"], expected_exit: 7}}, \
      {run: {from: firewall, command: [curl, -sS, "http://[2001:db8::2]/"], expected_exit: 7}}, \
      {run: {from: firewall, command: [dig, +tries=1, +time=1, "@2001:db8::2", example.org], expected_exit: 9}}""";

  @TempDir Path folder;

  @Test
  void anIpv4KillSwitchLeaksRealProgramsOverIpv6AndItsFixedFormDoesNot() {
    TestResult leaky = Fixtures.run(folder, KILL_SWITCH.formatted("ip", CURL_AND_DIG)).getFirst();
    assertThat(leaky.status()).isEqualTo(Status.FAILED);
    assertThat(Explanation.of(leaky))
        .contains("2 frames leaked by wan", "> [2001:db8::2]:80 [SYN], and 1 more");
    TestResult fixed = Fixtures.run(folder, KILL_SWITCH.formatted("inet", CURL_AND_DIG)).getFirst();
    assertThat(fixed.status()).as(Explanation.of(fixed)).isEqualTo(Status.PASSED);
  }

  @Test
  void stepsThatSendNothingProveNothing() {
    String idle = "{run: {from: firewall, command: [\"true\"]}}";
    Problem problem =
        Fixtures.run(folder, KILL_SWITCH.formatted("inet", idle)).getFirst().problem();
    assertThat(problem.kind()).isEqualTo(Problem.Kind.ORACLE);
    assertThat(problem.message()).startsWith("nothing was sent that met the rules");
  }

  @Test
  void aProgramThatCouldNotRunIsNeverAPass() {
    String missing = "{run: {from: firewall, command: [no-such-probe], expected_exit: 127}}";
    Problem problem =
        Fixtures.run(folder, KILL_SWITCH.formatted("inet", missing)).getFirst().problem();
    assertThat(problem.message()).startsWith("cannot run no-such-probe");
  }

  @Test
  void aLeakIsDecodedWithTheRuleThatLetItOut() {
    TracedPacket leak = capture(CaptureFilter.DEFAULT, lab -> lab.send(DNS)).leaks().getFirst();
    assertThat(leak.packet()).isEqualTo("udp 10.0.0.2:32768 > 10.0.0.1:53");
    assertThat(leak.decidedBy().text()).isEqualTo("udp dport 53 accept");
    assertThat(capture(CaptureFilter.DEFAULT, lab -> lab.send(DROPPED)).frames()).isZero();
  }

  @Test
  void theDefaultHidesOnlyArpAndNeighbourDiscovery() {
    Consumer<Lab> pings =
        lab -> {
          lab.connect(Connection.ping().from("firewall"));
          lab.connect(Connection.ping().from("firewall").to("fd00::1"));
        };
    assertThat(capture(CaptureFilter.DEFAULT, pings).leaks())
        .extracting(TracedPacket::packet)
        .containsExactly(
            "icmp 10.0.0.2 > 10.0.0.1 echo-request", "icmpv6 fd00::2 > fd00::1 echo-request");
    assertThat(problemOf(() -> capture(CaptureFilter.of("arp"), pings)).hint())
        .contains("replace_default_filter");
    assertThat(capture(new CaptureFilter("arp or ip6[40] = 135", true), pings).leaks())
        .extracting(TracedPacket::packet)
        .containsExactly(
            "arp 10.0.0.2 > 10.0.0.1", "icmpv6 fd00::2 > ff02::1:ff00:1 nd-neighbor-solicit");
    for (int type = 128; type <= 143; type++) {
      Packet packet =
          Packet.ping().from("firewall").to("fd00::1").withIcmpType(String.valueOf(type));
      CaptureReport report =
          capture(CaptureFilter.DEFAULT, lab -> List.of(packet, DROPPED).forEach(lab::send));
      assertThat(report.frames()).as("type " + type).isEqualTo(type >= 133 && type <= 137 ? 0 : 1);
    }
  }

  @Test
  void whatComesInIsNoLeak() {
    assertThat(capture(CaptureFilter.DEFAULT, lab -> lab.send(Packet.udp(53))).frames()).isZero();
  }

  @Test
  void aFilterThatDoesNotCompileNeverCaptures() {
    assertThat(problemOf(() -> capture(CaptureFilter.of("udp) or (arp"), _ -> {})).message())
        .contains("does not compile");
  }

  @Test
  void aLinkThatWentDownMeanwhileProvesNothing() {
    Problem problem =
        problemOf(
            () ->
                capture(
                    CaptureFilter.DEFAULT,
                    lab -> {
                      lab.send(DROPPED);
                      lab.setLink(LINK, false);
                      lab.setLink(LINK, true);
                    }));
    assertThat(problem.message()).endsWith("cannot be shown complete: the link was down");
  }

  @Test
  void framesThatTheKernelDropsProveNothing() {
    try (var lab = Fixtures.lab(chain("output", "drop"));
        var capture = lab.capture(LINK, CaptureFilter.DEFAULT, 1)) {
      // The canaries of one settling alone overflow the smallest buffer that the kernel gives.
      lab.connect(Connection.tcp(80));
      assertThat(problemOf(capture::stop).message()).contains("the kernel dropped");
    }
  }

  @Test
  void aPacketThatOnlyLacksANeighbourIsNotContained() {
    Consumer<Lab> toNobody =
        lab -> lab.connect(Connection.udp(53).from("firewall").to("10.0.0.53"));
    assertThat(problemOf(() -> capture(CaptureFilter.DEFAULT, toNobody)).message())
        .contains("no neighbour there took it");
    assertThat(capture(CaptureFilter.of("tcp"), toNobody).frames()).isZero();
  }

  @Test
  void aTunnelCanBeCapturedToo() {
    Topology vpn =
        Topology.of(Interface.tunnel("wg0", "10.8.0.1/24"))
            .with(Host.on("wg0", "peer", "10.8.0.2/24"));
    try (var lab = Fixtures.lab(vpn, chain("output", "udp dport 9 drop"))) {
      for (Packet packet : List.of(DNS, DROPPED)) {
        try (var capture = lab.capture("wg0", CaptureFilter.of("udp"))) {
          lab.send(packet);
          assertThat(capture.stop().frames()).isEqualTo(packet.equals(DNS) ? 1 : 0);
        }
      }
    }
  }

  @Test
  void noCycleMissesADatagramFromOnesOwnSocket() throws IOException {
    try (var lab = Lab.start(Topology.simple());
        DatagramSocket socket = lab.inside("firewall", CaptureTest::openSocket)) {
      var datagram = new DatagramPacket(new byte[1], 1, InetAddress.ofLiteral("10.0.0.1"), 9);
      for (int cycle = 0; cycle < 200; cycle++) {
        Capture capture = lab.capture(LINK);
        socket.send(datagram);
        assertThat(capture.stop().frames()).isEqualTo(1);
        assertThatIllegalStateException().isThrownBy(capture::stop);
      }
    }
  }

  @Test
  void tcpdumpReadsARecordingAndFindsNoCanaryInIt() {
    try (var lab = Lab.start(Topology.simple())) {
      lab.record(name -> folder.resolve(name + ".pcap"));
      lab.send(DNS);
      lab.send(Packet.tcp(22).to("fd00::2"));
    }
    try (var reader = Lab.start(Topology.simple())) {
      String dump =
          reader
              .run(
                  Program.of(
                          "sh",
                          "-c",
                          "tcpdump -Z root -tnvr - 'not ip6 protochain 58' < veth-nse.pcap")
                      .in(folder))
              .output();
      assertThat(dump)
          .contains("10.0.0.2.32768 > 10.0.0.1.53", "fd00::2.22: Flags [S]", "(correct)")
          .doesNotContain("0x88b5");
    }
  }

  @Test
  void theFilterDecidesWhetherAPacketThatLacksANeighbourCounts() {
    Consumer<Lab> syn = lab -> lab.connect(Connection.tcp(53).from("firewall").to("10.0.0.53"));
    Consumer<Lab> ping = lab -> lab.connect(Connection.ping().from("firewall").to("10.0.0.53"));
    var syns = CaptureFilter.of("tcp[tcpflags] == tcp-syn");
    var echoes = CaptureFilter.of("icmp[icmptype] == icmp-echo");
    assertThat(problemOf(() -> capture(syns, syn)).message()).contains("no neighbour");
    assertThat(problemOf(() -> capture(echoes, ping)).message()).contains("no neighbour");
    assertThat(capture(syns, ping).frames()).isZero();
    assertThat(capture(echoes, syn).frames()).isZero();
  }

  @Test
  void aFrameThatIsNotIpLeaksToo() {
    String frame =
        "printf '\\377\\377\\377\\377\\377\\377\\2\\0\\0\\0\\0\\1\\210\\314hello' | socat -u - INTERFACE:veth-nse";
    assertThat(
            capture(CaptureFilter.DEFAULT, lab -> lab.run(Program.of("sh", "-c", frame))).leaks())
        .map(TracedPacket::packet)
        .containsExactly("a frame of EtherType 0x88cc, 19 bytes");
  }

  @Test
  void aCaptureCannotStartOnALinkThatIsDown() {
    try (var lab = Lab.start(Topology.simple())) {
      lab.setLink("veth-nse", false);
      assertThat(problemOf(() -> lab.capture("veth-nse")).message()).contains("the link was down");
    }
  }

  @Test
  void aRecordingThatCannotBeCreatedIsAnError() {
    try (var lab = Lab.start(Topology.simple())) {
      assertThat(problemOf(() -> lab.record(name -> Path.of("/nonexistent", name))).message())
          .isEqualTo("cannot write /nonexistent/veth-nse: no such file or directory");
    }
  }

  @Test
  void aLeakDuringAReloadIsNeverBlamedOnTheWrongRule() {
    String flood =
        "exec 3>/dev/udp/10.0.0.1/53; echo ready; for i in {1..200000}; do echo 2>&- >&3; done";
    // Both have the same handles, and the second has one more.
    Rules closed =
        Rules.of(
            "flush ruleset; table t { chain c { type filter hook output priority 0; udp dport 53 drop; }; }");
    Rules open =
        Rules.of(
            "flush ruleset; table t { chain c { type filter hook output priority 0; counter; udp dport 53 accept; }; }");
    try (var lab = Fixtures.lab(closed)) {
      var seen = new HashSet<String>();
      lab.observe(
          path ->
              path.forEach(
                  event -> {
                    if (event instanceof TraceEvent.Matched match
                        && match.rule().location() != null) {
                      seen.add(match.action() + " " + match.rule().text());
                    }
                  }));
      lab.run(Program.of("bash", "-c", flood).inBackground().readyWhen("ready"));
      for (int i = 0; i < 5; i++) {
        for (Rules rules : List.of(open, closed)) {
          lab.load(rules);
          lab.send(DNS);
        }
      }
      assertThat(seen)
          .contains("DROP udp dport 53 drop", "ACCEPT udp dport 53 accept")
          .isSubsetOf(
              "DROP udp dport 53 drop",
              "ACCEPT udp dport 53 accept",
              "CONTINUE counter",
              "ACCEPT policy accept");
    }
  }

  private static DatagramSocket openSocket() {
    try {
      return new DatagramSocket();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static CaptureReport capture(CaptureFilter filter, Consumer<Lab> traffic) {
    try (var lab = Fixtures.lab(chain("output", "udp dport 53 accept\nudp dport 9 drop"));
        var capture = lab.capture(LINK, filter)) {
      traffic.accept(lab);
      return capture.stop();
    }
  }
}
