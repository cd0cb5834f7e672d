package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.Analyses.dump;
import static dev.sandwall.firewall.analysis.Analyses.fromHosts;
import static dev.sandwall.firewall.analysis.Analyses.input;
import static dev.sandwall.firewall.analysis.Analyses.map;
import static dev.sandwall.firewall.analysis.Analyses.opened;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandwall.firewall.analysis.model.Unvaried;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Rules;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FirewallMapTest {
  private static final String ROUTER =
      """
      table ip r {
        map hosts { type inet_service : ipv4_addr; elements = { 81 : 10.0.0.81, 82 : 10.0.0.82 } }
        chain pre {
          type nat hook prerouting priority -100
          iifname wan dnat to tcp dport map @hosts
          iifname lan tcp dport 80 redirect to :3128
        }
        chain input { type filter hook input priority 0; policy drop; tcp dport 3128 ct status dnat accept; }
        chain forward {
          type filter hook forward priority 0; policy drop
          ct state established accept
          ct status dnat accept
          iifname lan ip saddr 10.0.0.0/24 udp dport 53 accept
        }
        chain post { type nat hook postrouting priority 100; oifname wan masquerade; }
      }
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tcp dport { 22, 80-90, 60000-65535 }             | other0 > firewall tcp 22,80-90,60000-65535
          udp dport > 1023 udp sport 53                    | other0 > firewall udp 1024-65535 from port 53
          tcp dport != 23                                  | other0 > firewall tcp not 23
          ip saddr 10.1.0.0/17                             | other0 10.1.0.0/17 > firewall all
          ip saddr 10.0.0.5-10.0.0.9 ip protocol esp       | other0 10.0.0.5-10.0.0.9 > firewall esp
          ip6 saddr fd00:1::/48 udp dport 5                | other0 fd00:1::/48 > firewall udp 5
          ip daddr 192.0.2.7 tcp dport 1                   | other0 > firewall 192.0.2.7 tcp 1
          ip saddr . tcp dport { 10.0.0.0/8 . 20-25 }      | other0 10.0.0.0/8 > firewall tcp 20-25
          iifname "wg*" udp dport 9                        | wg0 > firewall udp 9
          iif eth7 udp dport 9                             | eth7 > firewall udp 9
          iifgroup 4 udp dport 9                           | group4-0 > firewall udp 9
          icmp type timestamp-request icmp code 3          | other0 > firewall icmp timestamp-request code 3
          ip ttl 255 ip dscp 46 udp dport 9                | other0 ttl 255 dscp 46 > firewall udp 9
          ether saddr 02:00:00:00:00:09 udp dport 9        | other0 mac 02:00:00:00:00:09 > firewall udp 9
          ip protocol udp ct state new ct original proto-dst 7 | other0 > firewall udp 7
          udp dport 9 meta mark set 5 meta mark 4-6        | other0 > firewall udp 9
          udp dport 9 ct mark set 5 ct mark 5              | other0 > firewall udp 9
          udp dport 9 fib daddr type local                 | other0 > firewall own-address udp 9
          udp dport 9 fib saddr . iif oif exists ip saddr 8.8.8.8 | other0 8.8.8.8 > firewall udp 9
          udp dport 9 meta pkttype host                    | other0 > firewall own-address udp 9
          udp dport 9 meta protocol ip ip saddr 8.8.8.8    | other0 8.8.8.8 > firewall udp 9
          ct protocol 17 udp sport 7 ct direction original | other0 > firewall udp from port 7
          ip protocol udp ct reply proto-src 7             | other0 > firewall udp 7
          udp dport 9 ct original ip saddr 8.8.8.8         | other0 8.8.8.8 > firewall udp 9
          udp dport 9 ct reply ip daddr 8.8.8.8            | other0 8.8.8.8 > firewall udp 9
          udp dport 9 ip saddr 8.8.8.8 fib saddr oifname other0 | other0 8.8.8.8 > firewall udp 9
          udp dport 9 ct expiration != 1s ip dscp set 8    | other0 > firewall udp 9
          udp dport 9 @th,400,8 != 7 accept; udp dport 9 drop; udp dport 8 | other0 > firewall udp 8
          ip protocol 100-120                              | other0 > firewall 100-120
          udp dport 9 meta length < 1000                   | other0 > firewall udp 9
          """)
  void readsTheMatchesOfNft(String match, String open) {
    assertThat(fromHosts(map(input(match + " accept")))).containsExactly(open);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -p tcp -m multiport --dports 22,80:90,443                 | other0 > firewall tcp 22,80-90,443
          -p tcp --syn ! --dport 23                                 | other0 > firewall tcp not 23
          -p udp --sport 5:6 -m comment --comment x                 | other0 > firewall udp from port 5-6
          -p icmp --icmp-type 13                                    | other0 > firewall icmp timestamp-request
          -m iprange --src-range 10.0.0.5-10.0.0.9                  | other0 10.0.0.5-10.0.0.9 > firewall all
          -p udp -m mac --mac-source 02:00:00:00:00:09              | other0 mac 02:00:00:00:00:09 > firewall udp
          -p udp -m conntrack --ctstate NEW -m mark ! --mark 1      | other0 > firewall udp
          -p udp -m connmark --mark 0 -m pkttype --pkt-type unicast | other0 > firewall own-address udp
          -p udp -m addrtype --dst-type LOCAL                       | other0 > firewall own-address udp
          -p udp -m ttl --ttl-gt 200 -m dscp --dscp 8               | other0 ttl 201-255 dscp 8 > firewall udp
          -p udp -m limit --limit 1/hour -m recent --set            | other0 > firewall udp
          -m iprange --dst-range 192.0.2.9-192.0.2.11 -p udp         | other0 > firewall 192.0.2.9 udp
          -p tcp -m conntrack --ctorigdstport 8443 --ctdir ORIGINAL | other0 > firewall tcp 8443
          -m conntrack --ctproto udp --ctorigsrcport 5:6            | other0 > firewall udp from port 5-6
          -p udp -m conntrack ! --ctorigsrc 10.0.0.0/8              | other0 not 10.0.0.0/8 > firewall udp
          -p udp -m conntrack --ctorigdst 198.18.1.1 --ctstate NEW  | other0 > firewall own-address udp
          -p udp -m conntrack --ctexpire 0:999                      | other0 > firewall udp
          -p udp -m hashlimit --hashlimit-upto 9/s --hashlimit-name h | other0 > firewall udp
          -p udp -m length --length 0:1000                          | other0 > firewall udp
          """)
  void readsTheMatchesOfIptables(String match, String open) {
    assertThat(fromHosts(map(dump(match + " -j ACCEPT")))).containsExactly(open);
  }

  @Test
  void followsTheCatchAllElementOfAMap() {
    assertThat(fromHosts(map(input("udp dport vmap { 53 : drop, * : accept }"))))
        .containsExactly("other0 > firewall udp not 53");
  }

  @Test
  void showsEachElementOfALargeConcatenation() {
    List<Integer> numbers = IntStream.rangeClosed(1, 20).boxed().toList();
    String elements =
        numbers.stream().map(i -> "9.0.0." + i + " . " + i).collect(Collectors.joining(","));

    assertThat(fromHosts(map(input("ip saddr . tcp dport { " + elements + " } accept"))))
        .containsExactlyInAnyOrderElementsOf(
            numbers.stream().map(i -> "other0 9.0.0." + i + " > firewall tcp " + i).toList());
  }

  @Test
  void aLongBlocklistIsShownAsWhatItLeavesOut() {
    String addresses =
        IntStream.range(0, 120).mapToObj(i -> "9.0.0." + 2 * i).collect(Collectors.joining(","));

    assertThat(fromHosts(map(input("ip saddr != { " + addresses + " } udp dport 1 accept"))))
        .singleElement()
        .asString()
        .startsWith("other0 not 9.0.0.0,9.0.0.2,")
        .contains("and many more");
  }

  @Test
  void followsWhatTheRawAndMangleTablesDo() {
    Rules rules =
        Rules.of(
            """
      *raw
      -A PREROUTING -i spoofed -m rpfilter --invert -j DROP
      -A PREROUTING -p udp --dport 1 -j CT --notrack
      -A PREROUTING -p udp --dport 2 -j NOTRACK
      COMMIT
      *mangle
      -A PREROUTING -p udp --dport 3 -j MARK --set-mark 5
      -A PREROUTING -p udp --dport 4 -j CONNMARK --set-mark 5
      -A PREROUTING -p udp --dport 5 -m limit --limit 1/hour -j LOG
      COMMIT
      *filter
      :INPUT DROP [0:0]
      -A INPUT -m conntrack --ctstate UNTRACKED -j ACCEPT
      -A INPUT -m mark --mark 5 -j ACCEPT
      COMMIT
      """,
            Rules.Format.IPTABLES);

    FirewallMap map = map(rules);

    assertThat(fromHosts(map))
        .contains(
            "other0 > firewall udp 1-2",
            "other0 > firewall udp 3",
            "spoofed 198.18.2.0/24 > firewall udp 3");
    assertThat(map.reach().unreached()).isEmpty();
    assertThat(map.reach().unvaried().values()).containsExactly(Unvaried.REWRITE);
  }

  @Test
  void followsTheOwnerAndMasqueradeOfIptables() {
    Rules rules =
        Rules.of(
            """
      *nat
      -A POSTROUTING -o wan -j MASQUERADE
      COMMIT
      *filter
      :OUTPUT DROP [0:0]
      :FORWARD DROP [0:0]
      -A OUTPUT -o wan -p udp -m owner --uid-owner 1000 --gid-owner 50 -j ACCEPT
      COMMIT
      """,
            Rules.Format.IPTABLES);

    FirewallMap map = map(rules);

    assertThat(opened(map)).containsExactly("firewall user 1000 group 50 > wan udp");
    assertThat(map.openings()).extracting(FirewallMap.Opening::translation).contains("masquerade");
  }

  @Test
  void followsAnEgressChainToItsDeviceAlone() {
    Rules rules =
        Rules.of(
            "table netdev n { chain e { type filter hook egress devices = { up7, up8 } priority 0; policy drop; oifname up7 udp dport 9 accept; }; }");

    assertThat(opened(map(rules))).containsExactly("firewall > up7 udp 9");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    -m statistic --mode nth --every 9 --packet 8 | RANDOM
    -m time --datestop 2001-01-01                | TIME
    -m length --length 999                       | EXTENSION
    """)
  void listsAMatchOfIptablesThatCannotBeVaried(String match, Unvaried why) {
    assertThat(map(dump("-p udp " + match + " -j ACCEPT")).reach().unvaried().values())
        .containsExactly(why);
  }

  @Test
  void listsTheClockAndRoutesButNoLimitOnLogging() {
    FirewallMap map =
        map(
            input(
                "limit rate 1/hour log",
                "meta time < \"2001-01-01\" accept",
                "udp dport 1 ct helper ftp accept",
                "tcp option maxseg exists accept"));

    assertThat(map.reach().unvaried().values()).containsExactly(Unvaried.TIME, Unvaried.OTHER);
  }

  @Test
  void aPacketThatPassesAgainstThePredictionIsShownAlone() {
    // The prediction does not follow a rewritten header.
    FirewallMap map =
        map(
            input(
                "iif != lo udp dport 9 ip ttl set 7",
                "ip ttl != 7 udp dport 9 drop",
                "udp dport 9 accept"));

    assertThat(fromHosts(map))
        .anySatisfy(
            open ->
                assertThat(open)
                    .matches("other0 198.18.1.2 > firewall 198.18.1.1 udp 9 from port \\d+"));
  }

  @Test
  void aRuleForPacketsThatStartNoFlowOpensNothing() {
    FirewallMap map = map(input("tcp flags == ack accept"));

    assertThat(opened(map)).isEmpty();
    assertThat(map.reach().unreached()).isEmpty();
  }

  @Test
  void probesThatShareALimitCostALabEachAndFewPacketsMore() {
    String jumps =
        IntStream.rangeClosed(1, 20)
            .mapToObj(port -> "iif != lo tcp dport " + port + " jump once")
            .collect(Collectors.joining("\n"));

    FirewallMap map =
        map(
            Rules.of(
                "table ip t {\nchain once { limit rate 1/day burst 1 packets accept; }\nchain i { type filter hook input priority 0; policy drop\n"
                    + jumps
                    + "\n}\n}"));

    assertThat(opened(map)).hasSize(20);
    assertThat(map.reach().probes()).isLessThan(100);
  }

  @Test
  void givesUpWhenTooManyProbesCannotBeObserved() {
    Rules rules =
        input(
            IntStream.rangeClosed(1, 51)
                .mapToObj(port -> "tcp dport " + port + " meta nftrace set 0 drop")
                .toArray(String[]::new));

    assertThatThrownBy(() -> map(rules)).hasMessageContaining("went dark");
  }

  @Test
  void takesOutWhatEarlierRulesDecide() {
    assertThat(
            fromHosts(
                map(
                    input(
                        "ip saddr 10.0.0.0/8 drop",
                        "ip protocol tcp tcp dport vmap { 22 : accept, 23 : drop }"))))
        .containsExactly("other0 not 10.0.0.0/8 > firewall tcp 22");
  }

  @Test
  void followsNatToWhereItLeads() {
    FirewallMap map = map(Rules.of(ROUTER));

    assertThat(
            map.openings().stream()
                .filter(
                    open -> !open.traffic().v6() && !open.traffic().senders().contains("firewall")))
        .map(open -> Analyses.words(open.traffic()) + ": " + open.translation())
        .contains(
            "wan > lan tcp 81: dnat to 10.0.0.81",
            "lan > firewall tcp 80: redirect port 3128",
            "lan 10.0.0.0/24 > wan udp 53: masquerade");
    assertThat(map.warnings())
        .extracting(FirewallMap.Warning::kind)
        .contains("dnat-bypasses-input", "ipv6-only");
    assertThat(map.reach().unreached()).isEmpty();
  }

  @Test
  void showsARuleThatOnlyTurnsPacketsBack() {
    Rules rules =
        Rules.of(
            "table ip t { chain f { type filter hook forward priority 0; policy drop; iifname a oifname a udp dport 1 accept; }; }");

    assertThat(opened(map(rules))).containsExactly("a > a udp 1");
  }

  @Test
  void aRowIsNotBorneOutByAPacketOutsideIt() {
    // Only untracked packets leave by wan untranslated, and they start no flow.
    Rules rules =
        Rules.of(
            "table ip t { chain p { type nat hook postrouting priority 100; oifname wan masquerade; }; }");

    assertThat(
            map(rules).openings().stream()
                .filter(open -> !open.traffic().v6() && open.traffic().to().equals("wan")))
        .extracting(FirewallMap.Opening::translation)
        .containsOnly("masquerade");
  }

  @Test
  void variesTheUserOfTheOutputHook() {
    Rules rules =
        Rules.of(
            "table inet t { chain o { type filter hook output priority 0; policy drop; oif != lo skuid 0 tcp dport 53 accept; }; }");

    assertThat(opened(map(rules))).containsExactly("firewall user 0 > other0 tcp 53");
  }

  @Test
  void noProbeSpendsAnotherOnesLimitOrFillsItsSet() {
    Rules rules =
        Rules.of(
            """
            table ip t {
              set seen { type ipv4_addr; flags dynamic; }
              chain once { limit rate 1/day burst 1 packets accept; }
              chain input {
                type filter hook input priority 0; policy drop
                ip saddr @seen drop
                tcp dport 1 add @seen { ip saddr } accept
                tcp dport 2 jump once
                tcp dport 3 jump once
                tcp dport 4 jump once
                tcp dport 5 accept
              }
            }
            """);

    FirewallMap map = map(rules);

    assertThat(fromHosts(map))
        .containsExactly(
            IntStream.rangeClosed(1, 5)
                .mapToObj(port -> "other0 > firewall tcp " + port)
                .toArray(String[]::new));
    assertThat(map.reach().unvaried().keySet())
        .extracting(Rule::chain)
        .containsExactlyInAnyOrder("once", "input");
  }

  @Test
  void noProbeIsTakenForAnotherOnesAnswer() {
    FirewallMap map =
        map(input("ct state established accept", "ip protocol 99 drop", "tcp dport 1 accept"));

    assertThat(fromHosts(map)).containsExactly("other0 > firewall tcp 1");
  }

  @Test
  void namesTheRuleThatShadowsAnother() {
    FirewallMap map =
        map(input("tcp dport 20-30 accept", "tcp dport 22 drop", "tcp dport 25-35 drop"));

    assertThat(map.warnings().stream().filter(warning -> warning.kind().equals("shadowed")))
        .singleElement()
        .extracting(FirewallMap.Warning::message)
        .asString()
        .containsSubsequence("tcp dport 22 drop", "is shadowed by", "tcp dport 20-30 accept");
  }

  @Test
  void warnsOfBlockedDiscoveryAndOfPortsOpenOnlyOverIpv6() {
    String discovery = "icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } accept";

    assertThat(map(input("meta nfproto ipv6 tcp dport 22 accept")).warnings())
        .extracting(FirewallMap.Warning::kind)
        .contains("ipv6-only", "neighbour-discovery");
    assertThat(
            map(input(
                    "ct state established accept",
                    discovery,
                    "iif lo accept",
                    "tcp dport 22 accept"))
                .warnings())
        .isEmpty();
  }

  @Test
  void countsAProbeThatGotNoVerdict() {
    Rules rules =
        Rules.of(
            "table ip t { chain i { type filter hook input priority 0; policy drop; tcp dport 1 meta nftrace set 0 drop; tcp dport 2 accept; }; }");

    FirewallMap map = map(rules);

    assertThat(map.reach().isComplete()).isFalse();
    assertThat(fromHosts(map)).containsExactly("other0 > firewall tcp 2");
  }
}
