package dev.sandwall.firewall.analysis;

import static dev.sandwall.firewall.analysis.Analyses.site;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.rules.Rules;
import java.util.List;
import org.junit.jupiter.api.Test;

class StarterSuiteTest {
  @Test
  void aPacketThatAnEarlierOneWouldBlockGetsATestOfItsOwn() {
    Rules rules =
        Rules.of(
            """
        table ip t {
          set seen { type ipv4_addr; flags dynamic; }
          chain input {
            type filter hook input priority 0; policy drop
            ip saddr @seen drop
            iif != lo tcp dport 1 add @seen { ip saddr } accept
            iif != lo tcp dport 2 accept
          }
        }
        """);

    StarterSuite suite = StarterSuite.of(site(rules), List.of(rules), _ -> {});

    assertThat(suite.cases())
        .extracting(StarterSuite.Case::name)
        .contains("from other0", "from other0, part 2");
    assertThat(suite.reached()).extracting(Rule::text).contains("iif != lo tcp dport 2 accept");
  }
}
