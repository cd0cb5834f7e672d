package dev.sandwall.firewall.suite;

import static dev.sandwall.firewall.Fixtures.problemOf;
import static dev.sandwall.firewall.Fixtures.write;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.Fixtures;
import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.run.FirewallTest;
import dev.sandwall.firewall.run.TestCase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BadSuitesTest {
  private static final String GOOD =
      "tests:\n- rules: |\n    table t\n  packets:\n  - {dst_port: 22}\n";

  @TempDir Path folder;

  /** In each test, a caret stands before the place that the error must name. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          packets: [{^expect_verdict: DROP}]                          | did you mean "expected_verdict"?
          packets: [{ttl: 1, ^ttl: 2}]                                | duplicate key "ttl", first on line 3
          packets: [{^expected_verdict: }]                            | has no value
          packets: [{expected_verdict: ^DENY}]                        | The choices are ACCEPT, DROP, REJECT, LOST
          packets: [{dst_port: ^70000}]                               | not a port
          packets: [{dst_port: [80, ^"9-1"]}]                         | not a port
          packets: [{dst_port: ^ssh}]                                 | not a port
          packets: [{dst_port: ^[]}]                                  | the list is empty
          packets: [^{dst_port: 1, except_ports: 1}]                  | no port is left
          packets: [{src_ip: ^10.0.0.256}]                            | not an IP address
          packets: [{src_ip: ^10.1}]                                  | not an IP address
          packets: [{src_ip: ^010.0.0.1}]                             | not an IP address
          packets: [{dst_ip: ^10.0.0.0/24}]                           | without a prefix length
          packets: [^{src_ip: 10.0.0.1, dst_ip: "fd00::2"}]           | different families
          packets: [^{protocol: icmpv6, dst_ip: 10.0.0.2}]            | needs IPv6
          packets: [{protocol: ^tpc}]                                 | did you mean "tcp"?
          packets: [{tcp_flags: [^X]}]                                | not a TCP flag
          packets: [{icmp_type: ^8}]                                  | add protocol: icmp
          packets: [^{protocol: icmp, icmp_type: ping}]               | is no ICMP type
          packets: [{ttl: ^256}]                                      | from 0 to 255
          packets: [{ttl: ^high}]                                     | not a whole number
          steps: [{^run: {command: "a\\0b"}}]                          | can hold no NUL
          steps: [{connect: {keep: k, expected_result: connected}}, {connect: {keep: ^k}}] | an earlier step keeps "k"
          rules_file: ^"a\\0b"                                         | cannot name a file
          topology: {interfaces: ^{a: {addresses: 224.0.0.1/4}}}      | cannot be a machine's address
          topology: {interfaces: {a: {}}, routes: [^{to: 10.0.0.0/8, table: main, via: "fd00::1"}]} | cannot go via the IPv6
          packets: [{dont_fragment: ^maybe}]                          | neither true nor false
          packets: [{src_mac: ^"02:00"}]                              | not a MAC address
          packets: [{from: ^clinet}]                                  | did you mean "client"?
          packets: [^{user: 5}]                                       | add from: firewall
          packets: [^{from: firewall, vlan: 5}]                       | Ethernet link
          packets: [^{from: firewall, ttl: 0}]                        | cannot send ttl 0
          packets: [^{payload: abc, payload_size: 2}]                 | more than payload_size
          packets: [^{payload_size: 65535}]                           | does not fit an IP packet
          packets: [^{payload_size: 2000, dont_fragment: true}]       | MTU 1500
          packets: [^{src_port: 1-65535, dst_port: 1-65535}]          | at most 2,000,000 packets
          packets: [{count: 2, expected_accepted: ^3}]                | from 0 to 2
          packets: [{expected_accepted: 1, expected_verdict: ^DROP}]  | cannot both be given
          packets: ^{}                                                | expected a list here, but found a mapping
          steps: [{^packet: {dst_port: 22}}]                          | does not say what it expects
          steps: [{^pakcet: {}}]                                      | did you mean "packet"?
          steps: [^{packet: {}, link: {}}]                            | exactly one of
          steps: [{connect: ^{dst_port: 22}}]                         | "expected_result" is missing
          steps: [{^connect: {protocol: gre}}]                        | tcp, udp or icmp
          steps: [{^connect: {dst_ip: 10.0.0.255}}]                   | cannot go to the group
          steps: [{reuse: {connection: ^k}}]                          | no earlier step keeps "k"
          steps: [{load: ^{}}]                                        | is missing
          steps: [{link: {state: up, interface: ^eth0}}]              | no interface "eth0"
          steps: [{no_leak: {interface: veth-nse, filter: ^prot 53}}] | does not compile
          rules_file: ^/dev/null                                      | the rules file is empty
          rules_file: ^absent.nft                                     | no such file
          rules: ^" "                                                 | the rules are empty
          users: {^"a:b": 1}, packets: [{}]                           | cannot name a user
          topology: ^mesh                                             | The choices are simple, gateway
          network: {^server_v4: 10.0.0.1/24}                          | unknown key
          network: {host_v4: ^10.0.0.1}                               | needs a prefix length
          network: {host_v4: ^10.0.0.1/33}                            | 0 to 32
          network: ^{host_v4: "fd00::1/64"}                           | cannot be the IPv6 address
          network: ^{host_v4: 10.9.0.1/24}                            | must share a subnet
          network: ^{host_v4: 10.0.0.2/24}                            | given twice
          topology: gateway, network: ^{server_v4: 10.0.1.9/24, router_server_v4: 10.0.1.8/24} | overlap
          topology: {interfaces: {a: {}}}, network: ^{}               | simple and gateway alone
          topology: {interfaces: {^a-name-that-is-too-long: {}}}      | cannot name an interface
          topology: {interfaces: {^a: {mtu: 500, addresses: "fd00::1/64"}}} | must be 1280
          topology: {interfaces: {^a: {mac: "01:00:00:00:00:01"}}}    | not a unicast
          topology: {interfaces: ^{}}                                 | 1 to 200 interfaces
          topology: {interfaces: {a: {}}, hosts: {^h: {interface: b}}} | no interface "b"
          topology: {interfaces: {a: {}}, hosts: {^firewall: {interface: a}}} | is taken
          topology: {interfaces: {a: {type: tunnel}}, hosts: {g: {interface: a}, ^h: {interface: a}}} | more than one host
          topology: {interfaces: {a: {}}, routes: [^{to: default, via: 10.0.0.1}]} | in no subnet
          topology: {interfaces: {a: {}}, routes: [^{to: default}]}   | needs "via" or "dev"
          topology: {interfaces: {a: {}}, sysctl: {^kernel.panic: 1}} | not a network sysctl
          topology: {interfaces: {a: {}}, sysctl: {^net/../kernel/panic: 1}} | not a network sysctl
          topology: {interfaces: {a: {}}, hosts: {g: {interface: a}, h: {interface: a}}}, packets: [^{}] | "from" is needed
          topology: {interfaces: {a: {}}, hosts: {g: {interface: a, addresses: 10.0.0.1/8}}}, packets: [^{}] | no IPv4 address to use as dst_ip
          topology: {interfaces: {a: {}}, hosts: {g: {interface: a, addresses: 10.0.0.1/8}, h: {interface: a, addresses: 10.0.0.2/8}}}, packets: [^{from: g, dst_ip: 10.0.0.2}] | past the firewall
          """)
  void aBadTestIsNamedWithItsPlaceAndCauseAndTheNextIsStillRead(String test, String cause) {
    String line = "- {name: bad, " + test + "}";
    List<TestCase> tests =
        read("rules: table t\ntests:\n" + line.replace("^", "") + "\n- packets: [{}]");
    var invalid = (TestCase.Invalid) tests.getFirst();
    assertThat(invalid.name()).isEqualTo("bad");
    assertThat(invalid.problem().toString())
        .contains("suite.yaml:3:" + (line.indexOf('^') + 1) + ": ", cause);
    assertThat(tests.getLast())
        .isInstanceOf(FirewallTest.class)
        .extracting(TestCase::name)
        .isEqualTo("Test case 2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                          | the file is empty
          tests: []                   | 1:8: the suite has no tests
          test: []                    | did you mean "tests"?
          x-free: 1                   | "tests" is missing
          - a                         | a suite is a mapping
          tests: [a\\n b: {           | 2:
          tests:\\n\\t- a             | 2:1:
          {\\n // a\\n "tests": []}    | only # starts a comment
          // a\\n{\\n "tests": []}     | only # starts a comment
          tests: &a [*a]              | no anchor "&a" is complete
          tests: [a]\\n---\\ntests: [] | second YAML document
          tests: \\1                  | U+0001 is not allowed
          tests: [{packets: [{}]}]    | the test has no rules
          tests: [{rules: table t}]   | needs packets or steps
          """)
  void aBadFileIsOneError(String text, String cause) {
    assertThat(problem(text.translateEscapes())).asString().contains("suite.yaml", cause);
  }

  @Test
  void bombsAreRefusedAtOnce() throws IOException {
    var laughs = new StringBuilder("x-0: &a0 [x]\n");
    var ladder = new StringBuilder("x-0: &a0 {}\n");
    for (int i = 1; i < 100; i++) {
      laughs.append("x-%d: &a%d [%s]\n".formatted(i, i, ("*a" + (i - 1) + ", ").repeat(9)));
      ladder.append("x-%d: &a%d {<<: *a%d}\n".formatted(i, i, i - 1));
    }
    assertThat(problem(laughs.toString()).message()).contains("aliases written out");
    assertThat(problem(ladder.toString()).message()).contains("nest deeper");
    assertThat(problem("[".repeat(100_000)).message()).contains("nest deeper");
    assertThat(problemOf(() -> SuiteReader.DEFAULT.read(Path.of("/dev/zero"))).message())
        .contains("32 MiB");
    Path largest = Files.write(folder.resolve("largest"), new byte[InputFiles.LIMIT]);
    assertThat(InputFiles.read(largest)).hasSize(InputFiles.LIMIT);
  }

  @Test
  void aFileAsPeopleSaveItReadsLikeACleanOne() throws IOException {
    List<TestCase> clean = read(GOOD);
    assertThat(read("\ufeff" + GOOD.replace("\n", "\r\n").stripTrailing())).isEqualTo(clean);
    assertThat(read(GOOD + "---\n")).isEqualTo(clean);
    Path file = folder.resolve("suite.yaml");
    assertThat(SuiteReader.DEFAULT.read(Files.writeString(file, GOOD, UTF_16))).isEqualTo(clean);
    Files.writeString(file, GOOD + "# café", ISO_8859_1);
    assertThat(problemOf(() -> SuiteReader.DEFAULT.read(file)).hint())
        .isEqualTo("save it as UTF-8");
    Path json =
        write(
            folder.resolve("s.JSON"),
            "{\n\t\"tests\": [{\n\t\t\"rules\": \"table t\\/u\",\"packets\":[{\"dst_port\":\"22\",\"src_port\":null}]}]\n}");
    assertThat(SuiteReader.DEFAULT.read(json)).singleElement().isInstanceOf(FirewallTest.class);
  }

  @Test
  void onlyNseMayKeepAnchorsUnderAnyKey() {
    Path file = write(folder.resolve("suite.yaml"), "common: {rules: &r table t}\n" + GOOD);
    assertThat(new SuiteReader(true, Map.of()).read(file)).hasSize(1);
    assertThat(problemOf(() -> SuiteReader.DEFAULT.read(file)).message())
        .isEqualTo("unknown key \"common\"");
  }

  @Test
  void aDirectoryIsItsSuitesInOrderOfPath() {
    for (String name :
        List.of("b.yml", "a/z.YAML", ".git/c.yaml", "notes.txt", "suite.schema.json")) {
      write(folder.resolve(name), GOOD);
    }
    assertThat(SuiteReader.DEFAULT.readAll(List.of(folder, folder.resolve("absent.yaml"))))
        .extracting(
            test ->
                folder.relativize(Path.of(test.location().file()))
                    + " "
                    + (test instanceof FirewallTest))
        .containsExactly("a/z.YAML true", "b.yml true", "absent.yaml false");
    write(folder.resolve("empty/notes.txt"), "");
    assertThat(Fixtures.run(folder.resolve("empty")).getFirst().problem().message())
        .contains("holds no .yaml");
  }

  @Property(tries = 400, seed = "20270102")
  void noDamageToASuiteCrashesItsReader(
      @ForAll @IntRange(max = 5000) int position,
      @ForAll @IntRange(max = 30) int cut,
      @ForAll
          @StringLength(max = 4)
          @Chars({
            '[', ']', '{', '}', ':', ',', '-', '&', '*', '"', '\n', ' ', '|', '0', '9', '~', '<'
          })
          String damage)
      throws IOException {
    String suite = Files.readString(Fixtures.SUITES.resolve("connections.yaml"));
    String damaged = suite.substring(0, position) + damage + suite.substring(position + cut);
    try {
      assertThat(
              new SuiteFile(SuiteReader.DEFAULT, Documents.parse("s.yaml", damaged), Path.of(""))
                  .tests())
          .isNotEmpty();
    } catch (SandwallException refusal) {
      assertThat(refusal.problem().location().file()).isEqualTo("s.yaml");
    }
  }

  private List<TestCase> read(String text) {
    return SuiteReader.DEFAULT.readAll(List.of(write(folder.resolve("suite.yaml"), text)));
  }

  private Problem problem(String text) {
    return ((TestCase.Invalid) read(text).getFirst()).problem();
  }
}
