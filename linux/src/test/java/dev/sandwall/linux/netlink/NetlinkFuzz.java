package dev.sandwall.linux.netlink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.linux.nft.Instruction;
import dev.sandwall.linux.nft.Nft;
import dev.sandwall.linux.nft.TraceMessage;
import java.util.List;
import java.util.function.Consumer;

/** For "make fuzz": any bytes are decoded, or refused as malformed. */
public final class NetlinkFuzz {
  private static final List<Consumer<byte[]>> DECODERS =
      List.of(
          bytes ->
              assertThat(TraceMessage.decode(bytes).verdict())
                  .isBetween(Nft.NFT_RETURN, Nft.NF_QUEUE),
          bytes -> Message.split(bytes).forEach(message -> message.attributes(4).strings()),
          bytes -> whole(bytes).elements().forEach(Attributes::strings),
          bytes -> Instruction.decode(whole(bytes)));

  private NetlinkFuzz() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    for (Consumer<byte[]> decoder : DECODERS) {
      try {
        decoder.accept(bytes);
      } catch (MalformedMessageException refusal) {
        // The one way to fail.
      }
    }
  }

  private static Attributes whole(byte[] bytes) {
    return new Attributes(bytes, 0, bytes.length);
  }
}
