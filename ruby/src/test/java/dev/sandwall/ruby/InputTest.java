package dev.sandwall.ruby;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandwall.linux.child.Pipe;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.junit.jupiter.api.Test;

class InputTest {
  @Test
  void aWriterWaitsOnlyPastOneMebibyteAndCanBeInterrupted() throws IOException {
    var input = new Input(new byte[1 << 20]);
    Thread.currentThread().interrupt();

    input.write('x');

    assertThatThrownBy(() -> input.write('x')).isInstanceOf(InterruptedIOException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void onceNobodyReadsAWriteFails() {
    var input = new Input(new byte[1]);
    try (var pipe = Pipe.withNonBlockingWriter()) {
      pipe.reader().close();

      assertThat(input.feed(pipe)).isFalse();
      assertThatIOException().isThrownBy(() -> input.write('x')).withMessageContaining("closed");
    }
  }
}
