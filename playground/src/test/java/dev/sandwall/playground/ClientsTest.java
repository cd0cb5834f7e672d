package dev.sandwall.playground;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.InetAddress;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClientsTest {
  private final Clients clients = new Clients(List.of("127.0.0.1", "10.0.0.0/8", "fd00::/8"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          192.0.2.1 | 198.51.100.1            | 192.0.2.1
          127.0.0.2 | 198.51.100.1            | 127.0.0.2
          127.0.0.1 | 198.51.100.1            | 198.51.100.1
          fd00::1   | 198.51.100.1            | 198.51.100.1
          127.0.0.1 | 192.0.2.9, 198.51.100.1 | 198.51.100.1
          127.0.0.1 | 198.51.100.1, 10.1.2.3  | 198.51.100.1
          127.0.0.1 | 198.51.100.1:4711       | 198.51.100.1
          127.0.0.1 | ::ffff:198.51.100.1     | 198.51.100.1
          127.0.0.1 | 2001:db8:0:1::7         | 20010db800000001
          127.0.0.1 | [2001:db8:0:1::8]:4711  | 20010db800000001
          127.0.0.1 | 192.0.2.9, unknown      | 127.0.0.1
          127.0.0.1 | ''                      | 127.0.0.1
          """)
  void theClientIsTheLastHopThatIsNoProxyOfOurs(String peer, String header, String client) {
    assertThat(clients.identify(InetAddress.ofLiteral(peer), List.of(header))).isEqualTo(client);
  }

  @Property(seed = "5", tries = 200)
  void nothingThatAClientWritesChangesWhoItIs(@ForAll String forged) {
    assertThat(clients.identify(InetAddress.ofLiteral("127.0.0.1"), List.of(forged, "192.0.2.1")))
        .isEqualTo("192.0.2.1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"proxy.example", "", "10.0.0.0/33", "10.0.0.0/x", "10.0.0.1/8"})
  void aMalformedProxyIsAnError(String proxy) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Clients(List.of(proxy)))
        .withMessageContaining("\"" + proxy + "\" is no address or network");
  }
}
