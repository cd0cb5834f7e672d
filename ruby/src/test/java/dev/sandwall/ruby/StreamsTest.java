package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.ruby.OutputListener.Channel;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;

/** The two readers of what a guest writes, however its bytes are cut into reads. */
class StreamsTest {
  private static final String BOOT = "{\n    \"child-pid\": 77,\n}\nready\nstarted\n";

  @Property(seed = "1", tries = 300)
  void chunksDecodeAloneAsTheWholeDoes(
      @ForAll @Size(max = 30) List<@IntRange(max = 0x1ffff) Integer> characters,
      @ForAll @Size(max = 4) byte[] noise,
      @ForAll @IntRange(min = 1, max = 7) int step) {
    var text = new StringBuilder();
    characters.forEach(text::appendCodePoint);
    byte[] start = text.toString().getBytes(UTF_8);
    byte[] bytes = Arrays.copyOf(start, start.length + noise.length);
    System.arraycopy(noise, 0, bytes, start.length, noise.length);
    var heard = new StringBuilder();
    var output = new Output(1000, (channel, chunk) -> heard.append(new String(chunk, UTF_8)));

    inSteps(
        bytes,
        step,
        chunk -> {
          output.keep(Channel.STDOUT, chunk);
          output.deliver(false);
        });
    output.deliver(true);

    assertThat(heard.toString()).isEqualTo(new String(bytes, UTF_8));
    assertThat(output.stdout()).isEqualTo(bytes);
  }

  @Property(seed = "2", tries = 300)
  void noiseInReportsChangesNothingAndHidesNothing(
      @ForAll @Size(max = 3000) byte[] noise,
      @ForAll @StringLength(max = 50) String message,
      @ForAll @IntRange(min = 1, max = 99) int step) {
    var reports = new Reports();
    String hex = HexFormat.of().formatHex(message.getBytes(UTF_8));

    inSteps(BOOT.getBytes(UTF_8), step, reports::accept);
    inSteps(noise, step, reports::accept);
    String rest =
        "\n\"child-pid\": 1,\nusage 5 2 3\nusage -1 0 0\nend refused " + hex + "\nend a 1\n";
    inSteps(rest.getBytes(UTF_8), step, reports::accept);

    assertThat(reports.pid()).isEqualTo(77);
    assertThat(reports.peaks()).isEqualTo(new Reports.Peaks(5, 2, 3072));
    assertThat(reports.ending().status()).isEqualTo(Status.REFUSED);
    assertThat(reports.ending().message()).isEqualTo(message.replaceAll("\\p{Cc}+", " "));
  }

  private static void inSteps(byte[] bytes, int step, Consumer<byte[]> reader) {
    for (int at = 0; at < bytes.length; at += step) {
      reader.accept(Arrays.copyOfRange(bytes, at, Math.min(at + step, bytes.length)));
    }
  }
}
