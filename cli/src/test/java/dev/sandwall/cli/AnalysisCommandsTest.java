package dev.sandwall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AnalysisCommandsTest {
  private static final String ROUTER =
      """
      table inet edge {
        chain input {
          type filter hook input priority 0; policy drop;
          ct state established accept
          iif lo accept
          iifname "lan" tcp dport 22 accept comment "<b>ssh</b>"
          iifname "lan" tcp dport 22 ip saddr 10.0.0.9 drop
          icmp type echo-request limit rate 1/hour burst 1 packets accept
          udp dport 7 reject
          tcp flags & (syn | fin) == syn | fin drop
        }
        chain forward {
          type filter hook forward priority 0; policy drop;
          ct state established accept
          ip daddr 10.0.0.2 tcp dport 80 accept
        }
        chain pre {
          type nat hook prerouting priority -100;
          iifname "wan" tcp dport 8080 dnat ip to 10.0.0.2:80
        }
      }
      """;

  @TempDir Path directory;

  @Test
  void explainTellsTheWayThereAndBack() throws IOException {
    Invocation run = Invocation.of("explain", file("edge.nft", ROUTER), "--dst-port", "8080");

    assertThat(run.out())
        .containsSubsequence(
            "Assumed",
            "ACCEPT",
            "in by wan",
            "edge.nft:19",
            "translated to",
            "10.0.0.2:80",
            "edge.nft:15",
            "out by lan",
            "answer",
            "edge.nft:14");
    assertThat(run.code()).isZero();
  }

  @Test
  void explainShowsTheReplyToARejectAndToAPing() throws IOException {
    String rules = file("edge.nft", ROUTER);

    JsonNode rejected =
        json("explain", rules, "--protocol", "udp", "--dst-port", "7", "--src-ip", "10.0.0.2");
    JsonNode ping = json("explain", rules, "--icmp-type", "echo-request");

    assertThat(rejected.path("from").asText()).isEqualTo("lan");
    assertThat(rejected.path("reply").asText()).isEqualTo("icmp-unreachable");
    assertThat(rejected.at("/decided_by/line").asInt()).isEqualTo(9);
    assertThat(ping.path("reply").asText()).isEqualTo("other");
  }

  @ParameterizedTest
  @CsvSource({
    "--dst-port,1-9,is a range",
    "--from,nowhere,no host",
    "--icmp-code,1,no effect",
    "--topology,none.json,cannot read"
  })
  void explainRefusesBadFlags(String flag, String value, String complaint) throws IOException {
    Invocation run = Invocation.of("explain", file("edge.nft", ROUTER), flag, value);

    assertThat(run.err()).contains(complaint);
    assertThat(run.code()).isEqualTo(2);
  }

  @Test
  void everyWitnessOfAMapCanBeSentAgain() throws IOException {
    JsonNode map = json("map", file("edge.nft", ROUTER));

    assertThat(map.findValues("witness"))
        .hasSizeGreaterThan(8)
        .allSatisfy(AnalysisCommandsTest::assertRepeats);
    assertThat(map.path("probes").asInt()).isGreaterThan(map.path("open").size());
  }

  @Test
  void mapPrintsATableAndWritesAPageInWhichRulesStayText() throws IOException {
    Path page = directory.resolve("map.html");

    Invocation run = Invocation.of("map", file("edge.nft", ROUTER), "--html", page.toString());

    assertThat(run.out())
        .containsPattern("lan +firewall +tcp 22 +4,6 +edge.nft:6")
        .containsPattern("wan +lan +tcp 8080 +4 +\\[dnat to 10.0.0.2 port 80] edge.nft:15")
        .contains("is shadowed by", "could not vary", "not a proof");
    assertThat(page)
        .content()
        .contains("<svg", "class='grid'", "&lt;b&gt;ssh")
        .doesNotContain("<script", "<b>ssh");
  }

  @Test
  void diffExitsByWhatItFindsAndBothWitnessesRepeat() throws IOException {
    String old = file("old.nft", ROUTER);
    String fresh =
        file("new.nft", ROUTER.replace("udp dport 7 reject", "iifname \"dmz\" udp dport 7 accept"));
    Path page = directory.resolve("diff.html");

    Invocation run = Invocation.of("diff", old, fresh, "--html", page.toString());
    JsonNode changes = json("diff", old, fresh).path("changes");

    assertThat(Invocation.of("diff", old, old).code()).isZero();
    assertThat(run.code()).isEqualTo(1);
    assertThat(run.out())
        .containsSubsequence(
            "Newly open", "dmz", "udp 7", "was REJECT by old.nft:9", "now ACCEPT by new.nft:9");
    assertThat(changes.findValues("old"))
        .isNotEmpty()
        .allSatisfy(AnalysisCommandsTest::assertRepeats);
    assertThat(changes.findValues("new")).allSatisfy(AnalysisCommandsTest::assertRepeats);
    assertThat(page).content().contains("Newly open", "Old rules");
  }

  @Test
  void aDiffThatIsUndecidedDoesNotPass() throws IOException {
    Invocation run =
        Invocation.of(
            "diff", file("old.nft", ROUTER), file("new.nft", ROUTER.replace("1/hour", "2/hour")));

    assertThat(run.out()).contains("Undecided");
    assertThat(run.code()).isEqualTo(3);
  }

  @Test
  void aUserSendsFromTheFirewall() throws IOException {
    assertThat(json("explain", file("edge.nft", ROUTER), "--user", "0").path("from").asText())
        .isEqualTo("firewall");
  }

  @Test
  void initSaysWhyItCannotWrite() throws IOException {
    String rules = file("edge.nft", ROUTER);

    Invocation run = Invocation.of("init", rules, "-o", rules + "/suite.yaml");

    assertThat(run.err()).contains("cannot write");
    assertThat(run.code()).isEqualTo(2);
  }

  @Test
  void diffTakesBothFamiliesOfIptablesOnOneSide() throws IOException {
    String dump = "*filter\n:INPUT DROP [0:0]\n-A INPUT -p tcp --dport 22 -j ACCEPT\nCOMMIT\n";
    String nft =
        file(
            "new.nft",
            "table inet t { chain i { type filter hook input priority 0; policy drop; tcp dport 22 accept; }; }");

    assertThat(
            Invocation.of("diff", file("rules.v4", dump) + "," + file("rules.v6", dump), nft)
                .code())
        .isZero();
    assertThat(Invocation.of("diff", file("rules.v4", dump), nft).out()).contains("Newly closed");
  }

  @Test
  void initWritesASuiteThatPassesReachesAllButTheShadowedRuleAndNoticesAChange()
      throws IOException {
    String rules = file("edge.nft", ROUTER);
    String suite = directory.resolve("tests/edge.yaml").toString();

    assertThat(Invocation.of("init", rules, "-o", suite).code()).isZero();
    Invocation run = Invocation.of("test", suite, "--coverage");

    assertThat(run.code()).isZero();
    assertThat(run.out()).contains("12 of 13 rules and policies", "edge.nft:7");
    assertThat(Invocation.of("init", rules, "-o", suite).err()).contains("exists already");
    file("edge.nft", ROUTER.replace("10.0.0.2:80", "10.0.0.3:80"));
    assertThat(Invocation.of("test", suite).code()).isEqualTo(1);
  }

  @Test
  void usersAndDevicesThatTheMachineLacksAreMadeUp() throws IOException {
    String rules =
        file(
            "host.nft",
            """
            table netdev n { chain early { type filter hook ingress device up7 priority 0; udp dport 9 drop; }; }
            table inet t { chain o { type filter hook output priority 0; oifname lo ip daddr 9.9.9.9 skuid nobody-here drop; }; }
            """);

    Invocation init = Invocation.of("init", rules);

    assertThat(init.out()).contains("users: {nobody-here: 60001}", "up7:", "dst_port: 9");
    assertThat(Invocation.of("test", file("suite.yaml", init.out())).code()).isZero();
  }

  @Test
  void aTopologyComesFromASavedHostOrFromASuite() throws IOException {
    String rules = file("edge.nft", ROUTER);
    String host =
        file(
            "host.json",
            """
            \ufeff[{"ifname":"lo"},{"ifname":"wan","mtu":1500,"group":"default","addr_info":[{"local":"192.0.2.9","prefixlen":24}]},
             {"ifname":"lan","addr_info":[{"local":"10.0.0.1","prefixlen":24},{"local":"fd00::1","prefixlen":64}]}]
            [{"dst":"default","gateway":"192.0.2.254","dev":"wan"},{"dst":"10.0.0.0/24","dev":"lan","protocol":"kernel"},
             {"dst":"10.9.0.0/16","dev":"lan"}]
            """);
    String suite = file("suite.yaml", Invocation.of("init", rules, "--topology", host).out());

    for (String topology : List.of(host, suite)) {
      JsonNode story = json("explain", rules, "--topology", topology, "--dst-port", "8080");

      assertThat(story.path("src_ip").asText()).isEqualTo("192.0.2.254");
      assertThat(story.path("dst_ip").asText()).isEqualTo("192.0.2.9");
      assertThat(story.at("/arrival/host").asText()).isEqualTo("lan");
    }
    assertThat(Invocation.of("test", suite).code()).isZero();
    assertThat(Invocation.of("map", rules, "--topology", file("cut.json", "[{\"ifname\":")).err())
        .contains("cut.json", "not JSON");
    assertThat(
            Invocation.of(
                    "map",
                    rules,
                    "--topology",
                    file("own.yaml", "interfaces: {wan: {addresses: [192.0.2.1/24]}}"))
                .out())
        .contains("no packet passes lan");
  }

  private static void assertRepeats(JsonNode witness) throws IOException {
    String[] words = witness.path("command").asText().split(" ", -1);
    JsonNode again = json(Arrays.copyOfRange(words, 1, words.length));

    assertThat(again.path("verdict")).isEqualTo(witness.path("verdict"));
    assertThat(again.path("decided_by")).isEqualTo(witness.path("decided_by"));
  }

  private static JsonNode json(String... arguments) throws IOException {
    Invocation run =
        Invocation.of(
            Stream.concat(Arrays.stream(arguments), Stream.of("--format", "json")).toArray());
    assertThat(run.err()).isEmpty();
    return new ObjectMapper().readTree(run.out());
  }

  private String file(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text).toString();
  }
}
