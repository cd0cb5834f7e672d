package dev.sandwall.linux.child;

import static dev.sandwall.linux.NativeLibrary.LIBC;

import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.Memory;
import dev.sandwall.linux.NativeFunction;
import dev.sandwall.linux.Scratch;

/** Both ends of a pipe. Programs started later inherit neither. */
public record Pipe(Descriptor reader, Descriptor writer) implements AutoCloseable {
  /** What {@link #offer} returns once nobody reads. */
  public static final int BROKEN = -1;

  // asm-generic/fcntl.h
  private static final int F_SETFL = 4;

  private static final NativeFunction PIPE2 = LIBC.function("pipe2");
  private static final NativeFunction FCNTL = LIBC.function("fcntl");
  private static final NativeFunction WRITE = LIBC.function("write");

  public static Pipe open() {
    try (var scratch = new Scratch()) {
      Memory ends = scratch.allocate(2 * Integer.BYTES);
      PIPE2.checked(ends.address(), Descriptor.O_CLOEXEC);
      return new Pipe(new Descriptor(ends.getInt(0)), new Descriptor(ends.getInt(Integer.BYTES)));
    }
  }

  /** A pipe to {@link #offer} bytes to. Its reader still blocks. */
  public static Pipe withNonBlockingWriter() {
    Pipe pipe = open();
    FCNTL.checked(pipe.writer.number(), F_SETFL, Descriptor.O_NONBLOCK);
    return pipe;
  }

  /** Writes what fits, and returns how many bytes that was, or {@link #BROKEN}. */
  public int offer(byte[] bytes) {
    try (var scratch = new Scratch()) {
      int written = WRITE.retrying(writer.number(), scratch.bytes(bytes), bytes.length);
      if (written >= 0) {
        return written;
      }
      return switch (NativeFunction.errno()) {
        case Errno.EAGAIN -> 0;
        case Errno.EPIPE -> BROKEN;
        default -> throw WRITE.failure();
      };
    }
  }

  @Override
  public void close() {
    reader.close();
    writer.close();
  }
}
