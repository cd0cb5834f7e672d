package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.Analyses.diff;
import static dev.sandwall.firewall.analysis.Analyses.host;
import static dev.sandwall.firewall.analysis.Analyses.input;
import static dev.sandwall.firewall.analysis.Analyses.map;
import static dev.sandwall.firewall.analysis.Analyses.site;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.analysis.report.AnalysisHtml;
import dev.sandwall.firewall.analysis.report.AnalysisJson;
import dev.sandwall.firewall.analysis.report.AnalysisText;
import dev.sandwall.firewall.analysis.report.Replay;
import dev.sandwall.firewall.report.Palette;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.traffic.Packet;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The text, JSON and page of one answer say the same. */
class ReportsTest {
  private static final Replay REPLAY = new Replay(List.of("r.nft"));

  private record Reports(String text, String json, String html) {
    void allContain(String... words) {
      assertThat(List.of(text, html)).allSatisfy(report -> assertThat(report).contains(words));
    }
  }

  @Test
  void aChangedRejectNamesWhatCameBack() throws IOException {
    Reports reports =
        reports(
            diff(
                host("udp dport 7 reject", "accept"),
                host("udp dport 7 reject", "ct state related drop")));

    reports.allContain(
        "was told icmp port-unreachable by",
        "now told nothing: the reply is stopped by",
        "ct state related drop");
    assertThat(reports.json)
        .contains("\"change\":\"rejection\"", "\"response\":{\"told\":\"nothing\"");
  }

  @Test
  void aRedirectionNamesBothLandings() throws IOException {
    String nat =
        "table ip n { chain p { type nat hook prerouting priority -100; tcp dport 80 dnat to 10.0.0.%d; }; }";

    reports(diff(Rules.of(nat.formatted(2)), Rules.of(nat.formatted(3))))
        .allContain("10.0.0.2:80 to other1", "10.0.0.3:80 to other1");
  }

  @Test
  void aChangedRateDoesNotReadAsNoChange() throws IOException {
    Reports reports =
        reports(diff(input("limit rate 5/second accept"), input("limit rate 6/second accept")));

    reports.allContain("Undecided: the rules differ", "6/second accept  [a rate");
    assertThat(reports.json).contains("\"undecided\":true", "\"untested\":[{\"side\":\"old\"");
  }

  @Test
  void norDoRulesThatNoProbeMatches() throws IOException {
    Rules groups =
        input(
            IntStream.range(0, 12)
                .mapToObj(i -> "ip daddr 239.0.0." + i + " accept")
                .toArray(String[]::new));

    Reports reports = reports(diff(input(), groups));

    reports.allContain("but rules differ that no probe matched");
    assertThat(reports.text).contains("... and 2 more, which -v lists");
  }

  @Test
  void norDoProbesWithNoVerdict() throws IOException {
    Rules dark = input("iif != lo ip protocol tcp tcp dport 1 meta nftrace set 0 drop");

    Reports reports = reports(diff(dark, dark));

    reports.allContain("Undecided: some probes got no verdict", "went dark");
    assertThat(reports.json).containsPattern("\"unobserved\":\\{\"the trace");
  }

  @Test
  void aMapMarksWhatItCouldNotList() throws IOException {
    String ports =
        IntStream.rangeClosed(1, 120)
            .mapToObj(i -> String.valueOf(2 * i))
            .collect(Collectors.joining(","));
    String pairs =
        IntStream.rangeClosed(1, 40)
            .mapToObj(i -> "9.0.0." + i + " . " + i)
            .collect(Collectors.joining(","));
    FirewallMap map =
        map(
            input(
                "ip saddr . tcp dport { " + pairs + " } drop",
                "tcp dport 1-99 accept",
                "udp dport { " + ports + " } accept"));
    var json = new StringWriter();

    new AnalysisJson(json).write(map, REPLAY);

    assertThat(text().of(map, REPLAY))
        .contains("tcp 1-99 *", "* less what earlier rules decide", "14,16 and many more");
    assertThat(json.toString()).contains("\"partial\":true", "\"shortened\":[\"dst_port\"]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      reject with icmpx type admin-prohibited | The sender is told icmp admin-prohibited by
      accept                                  | If nothing listens, the sender is told icmp port-unreachable
      """)
  void aStoryEndsWithTheErrorThatComesBack(String verdict, String ending) {
    Rules rules = input("udp dport 7 " + verdict);

    assertThat(text().of(Story.of(site(rules), List.of(rules), Packet.udp(7).from("other0"))))
        .contains(ending);
  }

  private static AnalysisText text() {
    return new AnalysisText(Palette.PLAIN, false);
  }

  private static Reports reports(Difference difference) throws IOException {
    var json = new StringWriter();
    new AnalysisJson(json).write(difference, REPLAY, REPLAY);
    return new Reports(
        text().of(difference, REPLAY), json.toString(), AnalysisHtml.of(difference, REPLAY));
  }
}
