package dev.sandwall.firewall.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Stream;

/** For "make fuzz": any frame or trace is no packet, or one that can be shown and forged again. */
public final class PacketFuzz {
  private PacketFuzz() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    int cut = bytes.length == 0 ? 0 : (bytes[bytes.length - 1] & 0xff) % bytes.length;
    byte[] transport = Arrays.copyOfRange(bytes, cut, bytes.length);
    Stream.of(
            Headers.decode(bytes, 0),
            Headers.decode(bytes, Ethernet.HEADER_LENGTH),
            Headers.decode(Arrays.copyOf(bytes, cut), transport))
        .filter(Objects::nonNull)
        .forEach(headers -> check(headers, transport));
  }

  private static void check(Headers headers, byte[] later) {
    assertThat(headers.toString()).contains(headers.flow().source().toString());
    assertThat(Ip.parse(headers.flow().source().toString())).isEqualTo(headers.flow().source());
    Headers fragment = headers.laterFragment(later);
    assertThat(fragment == null || fragment.isSamePacket(headers)).isTrue();
    byte[] forged = Datagram.resembling(headers).frames(new byte[0], 65535, 0).getFirst();
    assertThat(Headers.decode(forged, 0).flow().hasAddressesOf(headers.flow())).isTrue();
  }
}
