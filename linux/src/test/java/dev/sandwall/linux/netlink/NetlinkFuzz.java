package dev.sandwall.linux.netlink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.linux.nft.Instruction;
import dev.sandwall.linux.nft.Nft;
import dev.sandwall.linux.nft.TraceMessage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** For "make fuzz": any bytes are decoded, or refused as malformed. */
public final class NetlinkFuzz {
  private static final String[] INSTRUCTIONS =
      ("payload meta ct fib numgen exthdr hash immediate cmp range bitwise byteorder lookup nat masq redir"
              + " limit quota dynset objref match target")
          .split(" ", -1);

  private static final List<Consumer<byte[]>> DECODERS =
      List.of(
          bytes ->
              assertThat(TraceMessage.decode(bytes).verdict())
                  .isBetween(Nft.NFT_RETURN, Nft.NF_QUEUE),
          bytes -> Message.split(bytes).forEach(message -> message.attributes(4).strings()),
          bytes -> whole(bytes).elements().forEach(Attributes::strings),
          bytes -> Instruction.decode(whole(bytes)),
          bytes -> Instruction.decode(whole(asInstruction(bytes))));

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

  /**
   * The first byte chooses the name, which a fuzzer would seldom guess, and the rest is its data.
   */
  private static byte[] asInstruction(byte[] bytes) {
    if (bytes.length == 0) {
      return bytes;
    }
    return new MessageWriter()
        .string(1, INSTRUCTIONS[(bytes[0] & 0xff) % INSTRUCTIONS.length])
        .bytes(2, Arrays.copyOfRange(bytes, 1, bytes.length))
        .toBytes();
  }

  /** Writes a real trace, and data that fits most instructions, into the folder named. */
  public static void main(String[] arguments) throws IOException {
    Files.write(Path.of(arguments[0], "trace"), NetlinkTest.TRACE);
    for (int name = 0; name < INSTRUCTIONS.length; name++) {
      var data = new MessageWriter().raw8(name);
      for (int type = 1; type <= 7; type++) {
        data.nest(type).be32(1, 1).end();
      }
      Files.write(Path.of(arguments[0], INSTRUCTIONS[name]), data.toBytes());
    }
  }

  private static Attributes whole(byte[] bytes) {
    return new Attributes(bytes, 0, bytes.length);
  }
}
