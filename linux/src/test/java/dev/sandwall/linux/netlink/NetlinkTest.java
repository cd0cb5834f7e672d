package dev.sandwall.linux.netlink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.sandwall.linux.Errno;
import dev.sandwall.linux.NetNamespace;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.nft.Nft;
import dev.sandwall.linux.nft.TraceMessage;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.AlphaChars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class NetlinkTest {
  private static final String SEED = "20270102";

  /** As Linux sent it: the rule with handle 2 of inet filter input accepts a SYN. */
  static final byte[] TRACE =
      HexFormat.of()
          .parseHex(
              "b0000000110a0000000000000000000001000000"
                  + "08000f00000000020800040000000003"
                  + "080006000bccbaca0a000200696e7075740000000b00010066696c7465720000"
                  + "0c00030000000000000000020c0005000800010000000001"
                  + "08000a00000003e906000b0000010000"
                  + "180008004500002800010000400666cd0a0000010a000002"
                  + "1800090030390050000003e80000000050022000476f0000"
                  + "1200070002000000010002000000010108000000");

  @Test
  void anAttributeIsPaddedButItsLengthIsNot() {
    assertThat(HexFormat.of().formatHex(new MessageWriter().string(3, "a").toBytes()))
        .isEqualTo("0600030061000000");
  }

  @Property(seed = SEED, tries = 300)
  void whatIsWrittenIsRead(
      @ForAll @Size(max = 700) byte[] bytes,
      @ForAll int number,
      @ForAll @Size(max = 5) List<@AlphaChars String> names) {
    var writer =
        new MessageWriter().message(7, 0).raw32(number).bytes(1, bytes).be32(2, number).nest(3);
    names.forEach(name -> writer.string(1, name));
    List<Message> messages = Message.split(writer.end().u32(4, number).message(8, 0).toBytes());
    assertThat(messages).extracting(Message::type).containsExactly(7, 8);
    Attributes read = messages.getFirst().attributes(4);
    assertThat(read.bytes(1)).isEqualTo(bytes);
    assertThat(List.of(messages.getFirst().u32(0), read.be32(2), read.u32(4))).containsOnly(number);
    assertThat(read.nested(3).strings()).isEqualTo(names);
  }

  @Test
  void aTraceIsDecoded() {
    TraceMessage trace = TraceMessage.decode(TRACE);
    assertThat(
            List.of(
                trace.type(), trace.table(), trace.chain(), trace.ruleHandle(), trace.verdict()))
        .isEqualTo(List.of(TraceMessage.Type.RULE, "filter", "input", 2L, Nft.NF_ACCEPT));
    assertThat(trace.packet().inputIndex()).isEqualTo(1001);
    assertThat(trace.packet().network()).hasSize(20).startsWith(0x45);
  }

  @Property(seed = SEED, tries = 3000)
  void aDamagedTraceIsDecodedOrRefusedButNeverCrashes(
      @ForAll @IntRange(max = 175) int position, @ForAll byte value) {
    byte[] damaged = TRACE.clone();
    damaged[position] = value;
    try {
      assertThat(TraceMessage.decode(damaged).verdict()).isBetween(Nft.NFT_RETURN, Nft.NF_QUEUE);
    } catch (MalformedMessageException refusal) {
      assertThat(refusal.getMessage()).isNotBlank();
    }
  }

  @Property(seed = SEED)
  void aCutTraceIsRefused(@ForAll @IntRange(max = 175) int length) {
    assertThatExceptionOfType(MalformedMessageException.class)
        .isThrownBy(() -> TraceMessage.decode(Arrays.copyOf(TRACE, length)));
  }

  @Test
  void aRefusalKeepsItsErrnoAndTheKernelsWords() {
    try (var namespace = NetNamespace.create();
        var socket = namespace.call(() -> new NetlinkSocket(NetlinkSocket.NETLINK_ROUTE))) {
      new Links(socket).setUp(Links.LOOPBACK_INDEX, true);
      assertThatExceptionOfType(SyscallException.class)
          .isThrownBy(
              () ->
                  new Routing(socket)
                      .addRoute(new byte[4], 0, new byte[] {10, 0, 0, 1}, 0, Routing.MAIN_TABLE, 1))
          .withMessage("adding a route: Network is unreachable (Nexthop has invalid gateway)")
          .extracting(SyscallException::errno)
          .isEqualTo(Errno.ENETUNREACH);
    }
  }
}
