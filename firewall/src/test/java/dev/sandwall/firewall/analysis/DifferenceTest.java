package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.Analyses.changes;
import static dev.sandwall.firewall.analysis.Analyses.diff;
import static dev.sandwall.firewall.analysis.Analyses.dump;
import static dev.sandwall.firewall.analysis.Analyses.host;
import static dev.sandwall.firewall.analysis.Analyses.input;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.rules.Rules;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DifferenceTest {
  @Test
  void tellsWhatOpenedAndWhatClosed() {
    Difference difference =
        diff(input("iif != lo tcp dport 20-30 accept"), input("iif != lo tcp dport 25-35 accept"));

    assertThat(changes(difference))
        .containsExactly(
            "OPENED other0 > firewall tcp 31-35", "CLOSED other0 > firewall tcp 20-24");
    assertThat(difference.changes().getFirst().before().rule().text()).isEqualTo("policy drop");
    assertThat(difference.changes().getFirst().after().rule().text()).contains("25-35");
  }

  @Test
  void tellsARejectFromADrop() {
    assertThat(
            changes(
                diff(input("iif != lo udp dport 7 drop"), input("iif != lo udp dport 7 reject"))))
        .containsExactly("REFUSAL other0 > firewall udp 7");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    reject                                  | reject with tcp reset                   | icmp port-unreachable | tcp reset
    reject with icmpx type host-unreachable | reject with icmpx type admin-prohibited | icmp host-unreachable | icmp admin-prohibited
    reject with icmpv6 type no-route        | reject with icmpv6 type policy-fail     | icmpv6 no-route       | icmpv6 policy-fail
    """)
  void tellsOneRejectFromAnother(String old, String fresh, String was, String is) {
    String match = "tcp dport 7 ";
    for (Difference difference :
        List.of(
            diff(host(match + old, "accept"), host(match + fresh, "accept")),
            diff(host("accept", match + old), host("accept", match + fresh)))) {
      assertThat(difference.changes())
          .extracting(Difference.Change::kind)
          .containsOnly(Difference.Kind.REJECTION);
      assertThat(difference.changes().getFirst().before().response().outcome()).isEqualTo(was);
      assertThat(difference.changes().getFirst().after().response().outcome()).isEqualTo(is);
    }
  }

  @Test
  void aRejectOfIptablesEqualsOnlyItsOwnTranslation() {
    Rules dump = dump("-p udp -j REJECT --reject-with icmp-host-prohibited");
    String nft =
        "table ip t { chain i { type filter hook input priority 0; policy drop; ip protocol udp reject with icmp type %s; }; }";

    assertThat(diff(dump, Rules.of(nft.formatted("host-prohibited"))).changes()).isEmpty();
    assertThat(changes(diff(dump, Rules.of(nft.formatted("net-prohibited")))))
        .contains("REJECTION other0 > firewall udp");
  }

  @Test
  void seesThatARejectsOwnPacketIsStopped() {
    String reject = "iif != lo udp dport 7 reject";

    Difference difference = diff(host(reject, "accept"), host(reject, "ct state related drop"));

    assertThat(difference.changes())
        .anySatisfy(
            change -> {
              assertThat(change.kind()).isEqualTo(Difference.Kind.REJECTION);
              assertThat(change.after().response().outcome()).isEqualTo("nothing");
              assertThat(change.after().response().decidedBy().text())
                  .isEqualTo("ct state related drop");
            });
  }

  @Test
  void seesThatRelatedErrorsNoLongerPass() {
    Difference difference =
        diff(
            input("iif lo accept", "ct state established,related accept"),
            input("iif lo accept", "ct state established accept"));

    assertThat(changes(difference)).containsExactly("ERROR firewall > beyond udp");
    assertThat(difference.changes().getFirst().before().rule().text()).contains("related");
    assertThat(difference.changes().getFirst().after().rule().text()).isEqualTo("policy drop");
  }

  @Test
  void isUndecidedAboutErrorsThatNoHostCanSend() {
    String output = "ip daddr != 203.0.113.9 drop; meta nfproto ipv6 drop";

    Difference difference =
        diff(host("ct state related drop", output), host("ct state related accept", output));

    assertThat(difference.isUndecided()).isTrue();
    assertThat(difference.untested())
        .extracting(one -> one.rule().text())
        .containsExactly("ct state related drop", "ct state related accept");
  }

  @Test
  void seesABlockMoveBehindTheRuleForEstablishedFlows() {
    String block = "ip saddr 203.0.113.77 drop";
    String established = "ct state established accept";

    assertThat(changes(diff(input(block, established), input(established, block))))
        .containsExactly("ANSWER firewall > beyond 203.0.113.77 tcp,udp");
  }

  @Test
  void seesThatOnlyTheFirstPacketOfAFlowPasses() {
    assertThat(
            changes(
                diff(
                    dump(
                        "! -i lo -p tcp --dport 22 -m conntrack --ctstate NEW,ESTABLISHED -j ACCEPT"),
                    dump("! -i lo -p tcp --dport 22 -m conntrack --ctstate NEW -j ACCEPT"))))
        .contains("SEQUEL other0 > firewall tcp 22");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    tcp dport 22 limit rate %d/minute accept
    tcp dport 22 limit rate over %d/minute drop
    tcp dport 22 quota %d mbytes accept
    tcp dport 22 meter m { ip saddr limit rate %d/minute } accept
    tcp dport 22 meta length { 20-999, 1%d00 } counter accept
    meta length 999 tcp dport %d accept
    """)
  void isUndecidedWhereRulesDifferInWhatCannotBeVaried(String rule) {
    Rules old = input(rule.formatted(5));

    Difference difference = diff(old, input(rule.formatted(6)));

    assertThat(difference.isUndecided()).isTrue();
    assertThat(difference.untested())
        .extracting(Difference.Untested::isNew)
        .containsExactly(false, true);
    assertThat(
            diff(old, input("ip saddr { 10.0.0.1, 10.0.0.3 } udp dport 1 drop", rule.formatted(5)))
                .untested())
        .isEmpty();
  }

  @Test
  void aNamedLimitCountsByItsRate() {
    String rules =
        "table inet t { limit slow { rate %d/minute; }; chain i { type filter hook input priority 0; policy drop; limit name slow accept; }; }";

    assertThat(diff(Rules.of(rules.formatted(5)), Rules.of(rules.formatted(5))).isUndecided())
        .isFalse();
    assertThat(diff(Rules.of(rules.formatted(5)), Rules.of(rules.formatted(6))).isUndecided())
        .isTrue();
  }

  @Test
  void aLimitOfIptablesEqualsItsTranslation() {
    Rules nft =
        Rules.of(
            "table ip t { chain i { type filter hook input priority 0; policy drop; tcp dport 22 limit rate 3/minute accept; }; }");

    assertThat(diff(dump("-p tcp --dport 22 -m limit --limit 3/min -j ACCEPT"), nft).untested())
        .isEmpty();
  }

  @Test
  void namesAnAddedRuleThatNoProbeCanMatch() {
    Difference difference = diff(input(), input("ip daddr 224.0.0.251 udp dport 5353 accept"));

    assertThat(difference.untested())
        .singleElement()
        .extracting(one -> one.rule().text())
        .asString()
        .contains("5353");
  }

  @Test
  void seesThatAnswersNoLongerPass() {
    assertThat(diff(input("ct state established accept"), input()).changes())
        .extracting(Difference.Change::kind)
        .containsOnly(Difference.Kind.ANSWER);
  }

  @Test
  void seesAnotherNatTargetAcrossFormats() {
    Rules dump =
        Rules.of(
            "*nat\n-A PREROUTING -i wan -p tcp --dport 80 -j DNAT --to-destination 10.0.0.2:8080\nCOMMIT\n");
    String nft =
        "table ip n { chain p { type nat hook prerouting priority -100; iifname wan tcp dport 80 dnat to 10.0.0.%d:8080; }; }";

    assertThat(diff(dump, Rules.of(nft.formatted(2))).changes()).isEmpty();
    assertThat(changes(diff(dump, Rules.of(nft.formatted(3)))))
        .contains("REDIRECTED wan > firewall tcp 80");
  }

  @Test
  void namesTheFlagsOfPacketsThatStartNoFlow() {
    assertThat(changes(diff(input(), input("iif != lo tcp flags { 0, fin | syn } accept"))))
        .containsExactly("OPENED other0 > firewall tcp flags none,FIN+SYN");
  }

  @ParameterizedTest
  @CsvSource({"1000,false", "1001,true"})
  void listsAThousandChangesOfAFamily(int added, boolean cut) {
    Difference difference =
        diff(
            input(),
            input(
                IntStream.range(0, added)
                    .mapToObj(i -> "ip saddr 9.9.9.9 udp dport " + (2 * i + 1) + " accept")
                    .toArray(String[]::new)));

    assertThat(difference.changes()).hasSize(1_000);
    assertThat(difference.cut()).isEqualTo(cut);
  }

  @Test
  void aLimitOnRejectsIsNotSpentByAnEarlierProbe() {
    String output =
        "icmp type destination-unreachable limit rate 1/day burst 1 packets accept; ip protocol icmp drop";
    String rejects =
        "iif lo drop; ip protocol udp udp dport 1 reject%1$s; ip protocol udp udp dport 2 reject%1$s";

    Difference difference =
        diff(
            host(rejects.formatted(""), output),
            host(rejects.formatted(" with icmp type net-prohibited"), output));

    assertThat(changes(difference)).hasSize(2).allMatch(change -> change.startsWith("REJECTION"));
  }

  @Test
  void chanceIsNoDifference() {
    Rules coin =
        input(
            "numgen random mod 2 0 tcp dport 1 accept",
            "udp dport 1 meta random > 2147483648 accept");

    Difference difference = diff(coin, coin);

    assertThat(difference.changes()).isEmpty();
    assertThat(difference.after().unvaried()).hasSize(2);
  }

  @Test
  void findsOneAddedRuleAmongFiveThousand() {
    var random = new Random(6);
    var rules = new ArrayList<String>();
    for (int i = 0; i < 5_000; i++) {
      rules.add(
          "ip saddr 10.%d.%d.%d tcp dport %d accept"
              .formatted(random.nextInt(200), i / 250, i % 250, 1 + random.nextInt(9_000)));
    }
    Rules before = input(rules.toArray(String[]::new));
    rules.add(3_210, "ip saddr 10.201.7.9 tcp dport 4242 accept");

    assertThat(changes(diff(before, input(rules.toArray(String[]::new)))))
        .containsExactly("OPENED other0 10.201.7.9 > firewall tcp 4242");
  }
}
