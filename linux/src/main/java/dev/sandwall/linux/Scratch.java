package dev.sandwall.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;

/** The pointer arguments of one native call, freed at the end of a try-with-resources. */
public final class Scratch implements AutoCloseable {
  private final Arena arena = Arena.ofConfined();

  public Memory allocate(int size) {
    return new Memory(arena.allocate(size, Long.BYTES));
  }

  /** The address of a copy of the bytes, with a NUL behind it. */
  public long bytes(byte[] bytes) {
    Memory copy = allocate(bytes.length + 1);
    copy.putBytes(0, bytes);
    return copy.address();
  }

  /** The address of a C string. */
  public long string(String text) {
    return bytes(text.getBytes(UTF_8));
  }

  @Override
  public void close() {
    arena.close();
  }
}
