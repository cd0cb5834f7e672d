package dev.sandwall.playground;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.ref.WeakReference;
import org.junit.jupiter.api.Test;

class HeapTest {
  @Test
  void aPileOfGarbageIsCollected() {
    var garbage = new WeakReference<>(new byte[100 << 20]);

    new Heap().trim();

    assertThat(garbage.refersTo(null)).isTrue();
  }
}
