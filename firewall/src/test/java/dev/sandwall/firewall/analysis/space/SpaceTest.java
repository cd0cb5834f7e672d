package dev.sandwall.firewall.analysis.space;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SpaceTest {
  private final Space space = new Space(false);
  private final Bdd bdd = space.bdd();

  @Test
  void rangesUnitedAtOnceEqualThoseUnitedOneByOne() {
    var random = new Random(7);
    int[] port = space.vector(Field.DESTINATION_PORT);
    for (int round = 0; round < 200; round++) {
      var ranges = new ArrayList<Ranges.Range>();
      int expected = FALSE;
      for (int i = random.nextInt(9); i > 0; i--) {
        int first = random.nextInt(65536) & -(1 << random.nextInt(17));
        int last = Math.min(65535, first + random.nextInt(1 << random.nextInt(17)));
        ranges.add(new Ranges.Range(bytes(first), bytes(last)));
        expected = bdd.or(expected, space.between(port, first, last));
      }
      assertThat(Ranges.any(bdd, port, ranges)).isEqualTo(expected);
    }
  }

  @Test
  void aDifferenceIsBuiltOnlyWithinItsBudget() {
    int addresses = space.is(Field.SOURCE, 1, 77, 1 << 20);
    int ports = space.is(Field.SOURCE_PORT, 22);

    assertThat(bdd.minusWithin(addresses, ports, 10)).isNull();
    assertThat(bdd.minusWithin(addresses, ports, 10_000)).isEqualTo(bdd.minus(addresses, ports));
  }

  @Test
  void diagramsStopGrowingAtTheirLimit() {
    var small = new Bdd(new int[1 << 14], 1 << 14);
    for (int variable = 0; variable < (1 << 14) - 3; variable++) {
      small.node(variable, FALSE, TRUE);
    }

    assertThatThrownBy(() -> small.node(0, TRUE, FALSE))
        .hasMessageContaining("16,384 decision nodes");
  }

  private static byte[] bytes(int port) {
    return new byte[] {(byte) (port >> 8), (byte) port};
  }
}
