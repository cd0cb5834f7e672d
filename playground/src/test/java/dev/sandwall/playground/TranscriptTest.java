package dev.sandwall.playground;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.playground.Transcript.Piece;
import dev.sandwall.ruby.OutputListener.Channel;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class TranscriptTest {
  @Property(seed = "5", tries = 200)
  void piecesKeepEachCharactersStreamAndPlace(@ForAll @Size(max = 20) List<String> writes) {
    var transcript = new Transcript();
    var expected = new StringBuilder();
    for (String write : writes) {
      Channel channel = write.length() % 2 == 0 ? Channel.STDOUT : Channel.STDERR;
      transcript.onOutput(channel, write.getBytes(UTF_8));
      expected.append(labelled(new Piece(channel, write)));
    }

    assertThat(String.join("", pieces(transcript).stream().map(TranscriptTest::labelled).toList()))
        .isEqualTo(expected.toString());
    assertThat(transcript.both()).isEqualTo(String.join("", writes));
  }

  @Test
  void aLongStretchIsCutBetweenCharacters() {
    var transcript = new Transcript();
    String full = "x".repeat(Transcript.MAX_PIECE - 1) + "😀";
    transcript.onOutput(Channel.STDOUT, (full + "y").getBytes(UTF_8));

    assertThat(pieces(transcript)).extracting(Piece::text).containsExactly(full, "y");
  }

  private static List<Piece> pieces(Transcript transcript) {
    return Stream.generate(transcript::take).takeWhile(Objects::nonNull).toList();
  }

  private static String labelled(Piece piece) {
    return piece.text().replaceAll("(?s).", piece.channel() + "$0");
  }
}
