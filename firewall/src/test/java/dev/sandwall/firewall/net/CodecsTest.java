package dev.sandwall.firewall.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CodecsTest {
  private static final String SEED = "20270102";

  @ParameterizedTest
  @CsvSource({
    "2001:DB8:0:0:1:0:0:1, 2001:db8::1:0:0:1",
    "2001:db8:0:1:1:1:1:1, 2001:db8:0:1:1:1:1:1",
    "0:0:0:0:0:0:0:0,      ::",
    "fe80:0:0:0:0:0:0:0,   fe80::",
    "::ffff:192.0.2.1,     ::ffff:c000:201",
    "255.0.0.1,            255.0.0.1"
  })
  void addressesPrintInTheirUsualForm(String text, String usual) {
    assertThat(Ip.parse(text)).hasToString(usual);
  }

  @Property(seed = SEED)
  void anAddressSurvivesItsTextAndItsBytes(
      @ForAll boolean v6, @ForAll long high, @ForAll long low) {
    var ip = new Ip(v6, v6 ? high | 1 : 0, v6 ? low : low & 0xffff_ffffL);
    assertThat(Ip.parse(ip.toString())).isEqualTo(ip).hasSameHashCodeAs(Ip.of(ip.bytes()));
    assertThat(ip.bytes()).isEqualTo(InetAddress.ofLiteral(ip.toString()).getAddress());
  }

  @Property(seed = SEED)
  void aSubnetHoldsExactlyTheAddressesWithItsPrefix(
      @ForAll long high,
      @ForAll long low,
      @ForAll @IntRange(max = 128) int prefix,
      @ForAll @IntRange(max = 127) int bit) {
    var ip = new Ip(true, high, low);
    long flip = Long.MIN_VALUE >>> (bit % 64);
    var other = bit < 64 ? new Ip(true, high ^ flip, low) : new Ip(true, high, low ^ flip);
    assertThat(new Cidr(ip, prefix).contains(other)).isEqualTo(bit >= prefix);
  }

  @Property(seed = SEED, tries = 300)
  void fragmentsFitTheLinkAndAddUpToThePacket(
      @ForAll boolean v6,
      @ForAll @IntRange(max = 9000) int size,
      @ForAll @IntRange(min = 68, max = 2000) int mtu) {
    var flow =
        new Flow(
            Protocols.UDP,
            Ip.parse(v6 ? "fd00::1" : "10.0.0.1"),
            7,
            Ip.parse(v6 ? "fd00::2" : "10.0.0.2"),
            53);
    var datagram = new Datagram(flow, Segments.opening(flow, new byte[size]), 9, 0, false);
    List<byte[]> frames = datagram.frames(new byte[0], mtu, 77);
    List<Headers> decoded = frames.stream().map(frame -> Headers.decode(frame, 0)).toList();
    assertThat(frames).allMatch(frame -> frame.length <= mtu);
    assertThat(decoded)
        .allMatch(headers -> headers.isSamePacket(datagram.headers(77)) && headers.ttl() == 9);
    assertThat(decoded.getFirst().flow()).isEqualTo(flow);
    assertThat(decoded.stream().mapToInt(Headers::length).sum()).isEqualTo(size + 8);
  }

  @Property(seed = SEED, tries = 3000)
  void anyBytesDecodeOrAreNoPacket(
      @ForAll @Size(min = 1, max = 90) byte[] bytes,
      @ForAll boolean v6,
      @ForAll @IntRange(max = 60) int next) {
    bytes[0] = (byte) ((v6 ? 0x60 : 0x40) | (bytes[0] & 0xf));
    bytes[Math.min(6, bytes.length - 1)] = bytes.length > 6 ? (byte) next : bytes[bytes.length - 1];
    assertThat(Headers.decode(bytes, 0) != null).isEqualTo(bytes.length >= (v6 ? 40 : 20));
  }

  @Test
  void aSynIsByteForByteWhatScapyBuilds() {
    // IP(src="10.0.0.1", dst="10.0.0.2", id=1) / TCP(sport=12345, dport=80, seq=1000, flags="S")
    var flow = new Flow(Protocols.TCP, Ip.parse("10.0.0.1"), 12345, Ip.parse("10.0.0.2"), 80);
    byte[] syn = Segments.tcp(flow, TcpFlag.bits(Set.of(TcpFlag.SYN)), new byte[0]);
    assertThat(
            HexFormat.of()
                .formatHex(
                    new Datagram(flow, syn, 64, 0, false).frames(new byte[0], 1500, 1).getFirst()))
        .isEqualTo(
            "4500002800010000400666cd0a0000010a00000230390050000003e80000000050022000476f0000");
  }

  @Test
  void macAddressesMapAsTheRfcsSay() {
    assertThat(Mac.parse("34-56-78-9A-BC-DE").linkLocal()).hasToString("fe80::3656:78ff:fe9a:bcde");
    assertThat(Mac.ofGroup(Ip.parse("239.255.0.251"))).hasToString("01:00:5e:7f:00:fb");
    assertThat(Mac.ofGroup(Ip.parse("ff02::1:ff00:2"))).hasToString("33:33:ff:00:00:02");
  }

  @Property(seed = SEED, tries = 200)
  void portsAreASet(
      @ForAll Set<@IntRange(min = 1, max = 60) Integer> all,
      @ForAll Set<@IntRange(min = 1, max = 60) Integer> except) {
    int[] left = ports(all).except(ports(except)).toArray();
    assertThat(Arrays.stream(left).boxed().toList())
        .isEqualTo(all.stream().filter(port -> !except.contains(port)).sorted().toList());
  }

  private static Ports ports(Set<Integer> numbers) {
    var bits = new BitSet();
    numbers.forEach(bits::set);
    return Ports.of(bits);
  }
}
