package dev.sandwall.firewall.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sandwall.firewall.Fixtures;
import dev.sandwall.firewall.run.Summary;
import dev.sandwall.firewall.run.TestResult;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Element;
import org.xml.sax.InputSource;

class ReportsTest {
  private static final String SUITE =
      """
      topology: gateway
      rules: |
        table ip t {
          chain pre { type nat hook prerouting priority -100; tcp dport 8080 dnat to 10.0.2.2:80; }
          chain forward {
            type filter hook forward priority 0; policy drop;
            tcp dport 80 accept
            udp dport 53 reject
          }
        }
      tests:
        - name: published
          packets: [{dst_ip: 10.0.1.2, dst_port: 8080}]
        - name: "<b>&\\e[2J # TODO\\nok 9"
          packets:
            - {dst_port: "79-82"}
            - {ttl: 1}
            - {protocol: udp, dst_port: 53}
        - name: typo
          packets: [{dst_prot: 80}]
      """;

  @TempDir static Path folder;
  private static List<TestResult> results;

  private final StringWriter out = new StringWriter();

  @BeforeAll
  static void runSuite() {
    results = Fixtures.run(folder, SUITE);
  }

  @Test
  void textShowsWhatWentWrongAndWhy() throws IOException {
    assertThat(report(new TextReporter(out, Palette.PLAIN, false)))
        .isEqualTo(
            """
            FAIL <b>&\ufffd[2J # TODO ok 9
              suite.yaml:16: packet tcp from client to 10.0.2.2 port 79-82 (4 packets)
                expected ACCEPT, observed DROP
                DROP: 3 packets to ports 79, 81-82, first tcp 10.0.1.1:12345 > 10.0.2.2:79
                  decided by suite.yaml:6: policy drop (ip t forward)
                  in by vrh-0
                  prerouting  ip t pre: policy accept  [suite.yaml:4]
                  forward     ip t forward: policy drop  [suite.yaml:6]
                ACCEPT: tcp 10.0.1.1:12345 > 10.0.2.2:80
                  decided by suite.yaml:7: tcp dport 80 accept (ip t forward)
                  in by vrh-0
                  prerouting  ip t pre: policy accept  [suite.yaml:4]
                  forward     ip t forward: tcp dport 80 accept  [suite.yaml:7]
                  out by vrs-0
              suite.yaml:17: packet tcp from client to 10.0.2.2 port 80
                expected ACCEPT, observed LOST
                LOST: tcp 10.0.1.1:12345 > 10.0.2.2:80
                  likely cause: its TTL ran out
                  in by vrh-0
                  reply: other
              suite.yaml:18: packet udp from client to 10.0.2.2 port 53
                expected ACCEPT, observed REJECT
                REJECT: udp 10.0.1.1:12345 > 10.0.2.2:53
                  decided by suite.yaml:8: udp dport 53 reject (ip t forward)
                  in by vrh-0
                  prerouting  ip t pre: policy accept  [suite.yaml:4]
                  forward     ip t forward: udp dport 53 reject  [suite.yaml:8]
                  reply: icmp-unreachable

            ERROR typo
              suite.yaml:20:16: suite error: unknown key "dst_prot"
              hint: did you mean "dst_port"?

            1 passed, 1 failed, 1 error (7 ms)
            """);
  }

  @Test
  void verboseTextShowsPassesAndConntrackAndATerminalGetsColour() throws IOException {
    assertThat(report(new TextReporter(out, Palette.ANSI, true)))
        .startsWith("\033[32mPASS\033[0m published")
        .contains("translated to tcp 10.0.1.1:12345 > 10.0.2.2:80", "arrived at server")
        .contains(
            "conntrack: tcp 10.0.1.1:12345 > 10.0.1.2:8080 SYN_SENT, answered by tcp 10.0.2.2:80");
  }

  @Test
  void jsonHasTheDocumentedFields() throws IOException {
    JsonNode json = new ObjectMapper().readTree(report(new JsonReporter(out)));
    assertThat(json.get("schema").asInt()).isEqualTo(1);
    assertThat(json.get("summary")).hasToString("{\"passed\":1,\"failed\":1,\"errors\":1}");
    assertThat(json.at("/tests/1/steps/0/decided_by"))
        .hasToString(
            """
            {"family":"ip","table":"t","chain":"forward","file":"suite.yaml","line":6,"text":"policy drop"}""");
    assertThat(List.of("kind", "status", "expected", "observed", "line"))
        .map(field -> json.at("/tests/1/steps/0/" + field).asText())
        .containsExactly("packet", "failed", "ACCEPT", "DROP", "16");
    assertThat(json.at("/tests/0/steps/0/findings/0/path").findValuesAsText("event"))
        .containsExactly("entered", "matched", "translated", "matched", "passed");
    assertThat(json.at("/tests/0/steps/0/findings/0/arrival/host").asText()).isEqualTo("server");
    assertThat(json.at("/tests/0/conntrack/0/reply/src_port").asInt()).isEqualTo(80);
    assertThat(json.at("/tests/2/status").asText()).isEqualTo("error");
    assertThat(json.at("/tests/2/error/column").asInt()).isEqualTo(16);
  }

  @Test
  void aNameCannotTurnATapFailureIntoAPass() throws IOException {
    assertThat(report(new TapReporter(out)).lines().filter(line -> !line.startsWith("# ")))
        .containsExactly(
            "TAP version 13",
            "1..3",
            "ok 1 - published",
            "not ok 2 - <b>&\ufffd[2J \\# TODO ok 9",
            "not ok 3 - typo");
  }

  @Test
  void junitXmlParsesWhateverTheNamesHold() throws Exception {
    var source = new InputSource(new StringReader(report(new JUnitXmlReporter(out::write))));
    Element root =
        DocumentBuilderFactory.newDefaultInstance()
            .newDocumentBuilder()
            .parse(source)
            .getDocumentElement();
    assertThat(List.of("tests", "failures", "errors"))
        .map(root::getAttribute)
        .containsExactly("3", "1", "1");
    var failure = (Element) root.getElementsByTagName("failure").item(0);
    assertThat(((Element) failure.getParentNode()).getAttribute("name"))
        .startsWith("<b>&\ufffd[2J");
    assertThat(failure.getAttribute("message")).isEqualTo("expected ACCEPT, observed DROP");
    assertThat(failure.getTextContent()).contains("decided by suite.yaml:6");
    assertThat(((Element) root.getElementsByTagName("error").item(0)).getAttribute("type"))
        .isEqualTo("suite");
  }

  @Test
  void aLongStoryKeepsItsEndsAndJsonKeepsNestedSteps() throws IOException {
    String suite =
        """
      rules: "table t { chain c { type filter hook input priority 0; RULES }; }"
      tests: [{steps: [{no_leak: {interface: veth-nse, during: [{packet: {dst_port: 1-7, expected_verdict: ACCEPT}}]}}]}]
      """;
    String drops =
        IntStream.rangeClosed(1, 7)
            .mapToObj(port -> "tcp dport " + port + " drop;")
            .collect(Collectors.joining());
    TestResult result =
        Fixtures.run(folder, suite.replace("RULES", "counter;".repeat(50) + drops)).getFirst();

    assertThat(Explanation.of(result))
        .containsSubsequence(
            "in by veth-nse",
            "... 12 more rules matched",
            "tcp dport 1 drop",
            "... and 2 more outcomes");
    var json = new JsonReporter(out);
    json.start(1);
    json.add(result);
    json.finish(Summary.EMPTY, Duration.ZERO);
    assertThat(out.toString())
        .containsSubsequence(
            "\"kind\":\"no_leak\"", "\"steps\":[{\"kind\":\"packet\",\"status\":\"failed\"");
  }

  private String report(Reporter reporter) throws IOException {
    Summary summary = Summary.EMPTY;
    reporter.start(results.size());
    for (TestResult result : results) {
      reporter.add(result);
      summary = summary.plus(result);
    }
    reporter.finish(summary, Duration.ofMillis(7));
    return out.toString().replace(folder + "/", "");
  }
}
