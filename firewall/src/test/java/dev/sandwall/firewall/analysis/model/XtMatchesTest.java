package dev.sandwall.firewall.analysis.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.linux.nft.Instruction;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Before 1.8.9, iptables gives the kernel its own structures for ports and flags. */
class XtMatchesTest {
  private final Wiring wiring = new Wiring(Topology.simple(), false);
  private final Space space = wiring.space();
  private final Bdd bdd = space.bdd();

  @Test
  void readsStructXtUdp() {
    // --sport 5:6 ! --dport 53
    assertThat(match("udp", "05000600" + "35003500" + "0200"))
        .isEqualTo(
            bdd.minus(space.is(Field.SOURCE_PORT, 5, 6), space.is(Field.DESTINATION_PORT, 53)));
  }

  @Test
  void readsStructXtTcpButNotItsOption() {
    // --dport 22 --tcp-flags SYN SYN
    int syn = space.vector(Field.TCP_FLAGS)[6];

    assertThat(match("tcp", "0000ffff" + "16001600" + "00020200"))
        .isEqualTo(bdd.and(space.is(Field.DESTINATION_PORT, 22), syn));
    assertThat(match("tcp", "0000ffff" + "16001600" + "08020200")).isNull();
  }

  private Integer match(String name, String structure) {
    return new XtMatches(wiring, new Readings(wiring, Map.of()), List.of())
        .match(
            new Instruction.Extension(false, name, 0, HexFormat.of().parseHex(structure)),
            new Transit(wiring, Stage.FIRST));
  }
}
