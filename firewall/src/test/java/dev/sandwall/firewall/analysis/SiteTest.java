package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.Analyses.input;
import static dev.sandwall.firewall.analysis.Analyses.opened;
import static dev.sandwall.firewall.analysis.Analyses.site;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.lab.LabSettings;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.topology.Interface;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SiteTest {
  private static final String ADDRESSES =
      """
      [{"ifname":"wan","addr_info":[{"local":"192.0.2.9","prefixlen":24}]},
       {"ifname":"ppp0","addr_info":[{"local":"10.9.0.1","address":"10.9.0.2","prefixlen":32}]},{"ifname":null}]
      """;

  @TempDir Path folder;

  @Test
  void infersUpTo199Interfaces() {
    assertThat(site(interfaces(199)).topology().interfaces()).hasSize(200);
    assertThatThrownBy(() -> site(interfaces(200)))
        .hasMessageContainingAll("name 200 interfaces", "--topology");
  }

  @ParameterizedTest
  @CsvSource({"9999,false", "10001,true"})
  void saysWhenAddressesFindNoPlace(int count, boolean said) {
    String addresses =
        IntStream.range(0, count)
            .mapToObj(i -> "20." + i / 200 + "." + i % 200 + ".1")
            .collect(Collectors.joining(","));

    Site site = site(input("ip daddr { " + addresses + " } accept"));

    assertThat(site.assumptions().getFirst().contains("first 10,000")).isEqualTo(said);
    assertThat(site.topology().interfaces().getFirst().addresses())
        .hasSize(3 + Math.min(count, 10_000));
  }

  @Test
  void madeUpNamesAndAddressesGiveWayToThoseOfTheRules() {
    Site site =
        site(
            input(
                "iifname other0 accept",
                "iifname \"wg*\" accept",
                "iifname wg0 accept",
                "ip daddr 198.18.1.2 accept"));

    assertThat(site.topology().interfaces())
        .extracting(Interface::name)
        .containsExactly("other1", "other0", "wg1", "wg0");
    assertThat(site.sender(Ip.parse("198.18.1.2"))).isEqualTo("other1");
  }

  @Test
  void rulesThatDoNotLoadAreRefusedWithTheirLine() {
    assertThatThrownBy(() -> site(input("tcp dport nonsense accept")))
        .hasMessageContaining("<rules>:4");
  }

  @Test
  void aSavedHostKeepsTheRouteToAPeerAndSaysWhichFamilyItLacks() throws IOException {
    Site site =
        read(
            ADDRESSES,
            """
        [{"dst":"10.9.0.2","dev":"ppp0","protocol":"kernel"},{"dst":"192.0.2.0/24","dev":"wan","protocol":"kernel"},
         {"dst":"fe80::/64","dev":"wan","protocol":"kernel"},{"type":"blackhole","dst":"10.66.0.0/16"}]
        """);

    assertThat(site.topology().routes())
        .extracting(route -> route.to() + " " + route.device())
        .containsExactly("10.9.0.2/32 ppp0");
    assertThat(site.assumptions())
        .first()
        .asString()
        .startsWith("no IPv6 probe comes from wan, ppp0,");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      [{"ifname":"wan"}]                                                 | no interface but lo has an address
      [{"ifname":"wan","addr_info":[{"local":"x","prefixlen":24}]}]      | is not an IP address
      1: lo: <LOOPBACK,UP,LOWER_UP> mtu 65536                            | ip -j addr
      ''                                                                 | ip -j addr
      """)
  void aFileThatIsNoTopologyIsNamed(String text, String complaint) {
    assertThatThrownBy(() -> read(text)).hasMessageContainingAll("file0", complaint);
  }

  @Test
  void onlySavedOutputComesInSeveralFiles() {
    assertThatThrownBy(() -> read(ADDRESSES, "interfaces: {}"))
        .hasMessageContaining("file1 is not the output");
  }

  @Test
  void aSuiteBringsItsUsersAndHostsThatShareASwitch() throws IOException {
    Site site =
        read(
            """
        users: {tor: 107}
        topology:
          interfaces: {lan: {addresses: [10.0.0.1/24]}, wan: {addresses: [192.0.2.1/24]}}
          hosts:
            one: {interface: lan, addresses: [10.0.0.2/24]}
            two: {interface: lan, addresses: [10.0.0.3/24]}
        """);
    Rules rules =
        Rules.of(
            "table ip t { chain f { type filter hook forward priority 0; policy drop; ip daddr 10.0.0.3 accept; }; }");

    assertThat(site.settings().users()).containsEntry("tor", 107);
    assertThat(opened(FirewallMap.of(site, List.of(rules), _ -> {})))
        .containsExactly("wan > lan 10.0.0.3 all");
  }

  private static Rules interfaces(int count) {
    return input(
        IntStream.range(0, count)
            .mapToObj(i -> "iifname e" + i + " accept")
            .toArray(String[]::new));
  }

  private Site read(String... texts) throws IOException {
    var files = new ArrayList<Path>();
    for (String text : texts) {
      files.add(Files.writeString(folder.resolve("file" + files.size()), text));
    }
    return Site.read(files, List.of(List.of(input())), LabSettings.DEFAULT);
  }
}
