package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.Analyses.changes;
import static dev.sandwall.firewall.analysis.Analyses.diff;
import static dev.sandwall.firewall.analysis.Analyses.input;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.rules.Rules;
import java.util.ArrayList;
import java.util.Random;
import org.junit.jupiter.api.Test;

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
