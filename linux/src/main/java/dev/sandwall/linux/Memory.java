package dev.sandwall.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Zeroed memory that C functions can read and write, in the machine's byte order. It is freed once
 * unreachable, so hold it for as long as C uses its address; {@link Scratch} does so for one call.
 */
public final class Memory {
  private static final NativeFunction STRLEN = NativeLibrary.LIBC.function("strlen");

  private final MemorySegment segment;
  // A buffer reads and writes without the var handles that a segment must first link.
  private final ByteBuffer buffer;

  public Memory(int size) {
    this(Arena.ofAuto().allocate(size, Long.BYTES));
  }

  Memory(MemorySegment segment) {
    this.segment = segment;
    this.buffer = segment.asByteBuffer().order(ByteOrder.nativeOrder());
  }

  /** A view of memory that a C library owns. */
  @SuppressWarnings("restricted")
  public static Memory at(long address, int size) {
    return new Memory(MemorySegment.ofAddress(address).reinterpret(size));
  }

  /** Copies the C string at an address. */
  public static String stringAt(long address) {
    int length = STRLEN.callInt(address);
    return new String(at(address, length).getBytes(0, length), UTF_8);
  }

  public long address() {
    return segment.address();
  }

  public int size() {
    return buffer.capacity();
  }

  public int getInt(int offset) {
    return buffer.getInt(offset);
  }

  public long getLong(int offset) {
    return buffer.getLong(offset);
  }

  public byte[] getBytes(int offset, int length) {
    byte[] bytes = new byte[length];
    MemorySegment.copy(segment, JAVA_BYTE, offset, bytes, 0, length);
    return bytes;
  }

  public void putInt(int offset, int value) {
    buffer.putInt(offset, value);
  }

  public void putLong(int offset, long value) {
    buffer.putLong(offset, value);
  }

  public void putBytes(int offset, byte[] bytes) {
    MemorySegment.copy(bytes, 0, segment, JAVA_BYTE, offset, bytes.length);
  }

  MemorySegment segment() {
    return segment;
  }
}
