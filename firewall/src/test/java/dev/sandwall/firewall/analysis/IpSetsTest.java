package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.Analyses.changes;
import static dev.sandwall.firewall.analysis.Analyses.diff;
import static dev.sandwall.firewall.analysis.Analyses.dump;
import static dev.sandwall.firewall.analysis.Analyses.fromHosts;
import static dev.sandwall.firewall.analysis.Analyses.map;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.rules.Rules;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IpSetsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      hash:ip               | 10.0.0.5 10.0.0.9                   | src         | other0 10.0.0.5,10.0.0.9 > firewall all
      hash:ip netmask 24    | 10.0.0.5                            | src         | other0 10.0.0.0/24 > firewall all
      hash:ip               | 192.0.2.7                           | dst         | other0 > firewall 192.0.2.7 all
      hash:net              | 10.0.0.0/8 10.128.0.0/9+nomatch 10.200.0.0/16 | src | other0 10.0.0.0/9,10.200.0.0/16 > firewall all
      hash:ip,port          | 10.0.0.5,udp:53                     | src,dst     | other0 10.0.0.5 > firewall udp 53
      hash:ip,port          | 10.0.0.5,icmp:13/0                  | src,dst     | other0 10.0.0.5 > firewall icmp timestamp-request code 0
      hash:ip,port          | 10.0.0.5,esp:0                      | src,dst     | other0 10.0.0.5 > firewall esp
      hash:ip,port,net      | 192.0.2.7,22,10.0.0.0/8             | dst,dst,src | other0 10.0.0.0/8 > firewall 192.0.2.7 tcp 22
      hash:net,iface        | 10.0.0.0/8,lan3                     | src,src     | lan3 10.0.0.0/8 > firewall all
      bitmap:ip,mac range 10.0.0.0/24 | 10.0.0.5,02:00:00:00:00:09 | src,src | other0 10.0.0.5 mac 02:00:00:00:00:09 > firewall all
      bitmap:port range 1-99 | 22 23                              | dst         | other0 > firewall tcp,udp 22-23
      bitmap:ip range 10.0.0.0/24 | 10.0.0.7                      | src         | other0 10.0.0.7 > firewall all
      """)
  void mapSplitsByTheMembersOfEachType(String type, String members, String flags, String open) {
    FirewallMap map = map(set(type, members), dump("-m set --match-set s " + flags + " -j ACCEPT"));

    assertThat(fromHosts(map)).containsExactly(open);
    assertThat(map.reach().unvaried()).isEmpty();
  }

  @Test
  void aListStandsForItsSetsOfTheRulesFamily() {
    Rules sets =
        Rules.of(
            """
        create four hash:ip
        create six hash:net family inet6
        create other hash:ip family inet6
        create s list:set
        add four 10.0.0.5
        add six fd00::/16
        add other fd01::1
        add s four
        add s six
        """);
    Rules rules =
        Rules.of(dump("-m set ! --match-set s src -j ACCEPT").text(), Rules.Format.IP6TABLES);

    assertThat(fromHosts(map(sets, rules))).containsExactly("other0 not fd00::/16 > firewall all");
  }

  @Test
  void diffFindsOneChangedMemberAmongMoreThanFitOneMessage() {
    String many =
        IntStream.range(0, 9_000)
            .mapToObj(i -> "10.1." + i / 100 + "." + 2 * (i % 100))
            .collect(Collectors.joining(" "));
    Rules rules = dump("-p tcp --dport 22 -m set --match-set s src -j ACCEPT");

    assertThat(
            changes(
                diff(
                    List.of(set("hash:ip", many + " 10.2.0.1"), rules),
                    List.of(set("hash:ip", many + " 10.2.0.3"), rules))))
        .containsExactly(
            "OPENED other0 10.2.0.3 > firewall tcp 22", "CLOSED other0 10.2.0.1 > firewall tcp 22");
  }

  @Test
  void anIpsetEqualsItsTranslation() {
    Difference difference =
        diff(
            List.of(set("hash:net", "10.0.0.0/8"), dump("-m set --match-set s src -j ACCEPT")),
            List.of(
                Rules.of(
                    "table ip t { chain i { type filter hook input priority 0; policy drop; ip saddr 10.0.0.0/8 accept; }; }")));

    assertThat(difference.changes()).isEmpty();
    assertThat(difference.isUndecided()).isFalse();
  }

  @Test
  void noProbeFindsWhatAnotherAddedToASet() {
    FirewallMap map =
        map(
            set("hash:ip", "10.0.0.5"),
            dump(
                "-m set --match-set s src -j DROP",
                "-p tcp --dport 1 -j SET --add-set s src",
                "-p tcp --dport 1 -j ACCEPT",
                "-p tcp --dport 2 -j ACCEPT"));

    assertThat(fromHosts(map))
        .containsExactly(
            "other0 not 10.0.0.5 > firewall tcp 1", "other0 not 10.0.0.5 > firewall tcp 2");
  }

  @Test
  void changedMembersBehindAnUnvariedMatchLeaveTheDiffUndecided() {
    Rules rules = dump("-m length --length 999 -m set --match-set s src,src -j ACCEPT");
    List<Rules> old =
        List.of(set("bitmap:ip,mac range 10.0.0.0/24", "10.0.0.5,02:00:00:00:00:01"), rules);

    assertThat(diff(old, old).isUndecided()).isFalse();
    assertThat(
            diff(
                    old,
                    List.of(
                        set("bitmap:ip,mac range 10.0.0.0/24", "10.0.0.5,02:00:00:00:00:02"),
                        rules))
                .isUndecided())
        .isTrue();
  }

  /** A plus stands for a blank within a member. */
  private static Rules set(String type, String members) {
    return Rules.of(
        "create s "
            + type
            + "\n"
            + Arrays.stream(members.split(" ", -1))
                .map(member -> "add s " + member.replace('+', ' ') + "\n")
                .collect(Collectors.joining()));
  }
}
