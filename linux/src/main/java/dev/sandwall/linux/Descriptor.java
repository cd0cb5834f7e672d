package dev.sandwall.linux;

import static dev.sandwall.linux.NativeLibrary.LIBC;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The one owner of a file descriptor. Closing twice is harmless. */
public final class Descriptor implements AutoCloseable {
  // asm-generic/fcntl.h, linux/memfd.h and asm-generic/poll.h
  public static final int O_RDONLY = 0;
  public static final int O_WRONLY = 1;
  public static final int O_RDWR = 2;
  public static final int O_NONBLOCK = 0x800;
  public static final int O_CLOEXEC = 0x80000;
  private static final int F_DUPFD_CLOEXEC = 1030;
  private static final int MFD_CLOEXEC = 1;
  private static final int POLLIN = 1;
  private static final int POLLFD_SIZE = 8;

  private static final NativeFunction OPEN = LIBC.function("open");
  private static final NativeFunction CLOSE = LIBC.function("close");
  private static final NativeFunction READ = LIBC.function("read");
  private static final NativeFunction WRITE = LIBC.function("write");
  private static final NativeFunction FCNTL = LIBC.function("fcntl");
  private static final NativeFunction POLL = LIBC.function("poll");
  private static final NativeFunction MEMFD_CREATE = LIBC.function("memfd_create");

  private final AtomicInteger number;

  /** Takes ownership of an open descriptor. */
  public Descriptor(int number) {
    this.number = new AtomicInteger(number);
  }

  /** Opens a file that programs started later do not inherit. */
  public static Descriptor open(String path, int flags) {
    try (var scratch = new Scratch()) {
      int number = OPEN.retrying(scratch.string(path), flags | O_CLOEXEC);
      if (number == -1) {
        throw new SyscallException("open " + path, NativeFunction.errno());
      }
      return new Descriptor(number);
    }
  }

  /** A second descriptor for a file that someone else owns. */
  public static Descriptor duplicate(int number) {
    return new Descriptor(FCNTL.checked(number, F_DUPFD_CLOEXEC, 0));
  }

  /** Throws EMFILE unless so many more descriptors can be opened. */
  public static void requireSpare(int count) {
    try (var _ = open("/dev/null", O_RDONLY)) {
      if (count > 1) {
        requireSpare(count - 1);
      }
    }
  }

  /** A file that lives in memory and has no name, so that nothing can be left behind. */
  public static Descriptor inMemory(byte[] content) {
    try (var scratch = new Scratch()) {
      var file = new Descriptor(MEMFD_CREATE.checked(scratch.string("sandwall"), MFD_CLOEXEC));
      try {
        file.write(content);
      } catch (SyscallException e) {
        file.close();
        throw e;
      }
      return file;
    }
  }

  /** Waits until any of the descriptors can be read; false if the time ran out first. */
  public static boolean awaitReadable(List<Descriptor> descriptors, Duration limit) {
    try (var scratch = new Scratch()) {
      Memory entries = scratch.allocate(descriptors.size() * POLLFD_SIZE);
      for (int i = 0; i < descriptors.size(); i++) {
        entries.putInt(i * POLLFD_SIZE, descriptors.get(i).number());
        entries.putInt(i * POLLFD_SIZE + Integer.BYTES, POLLIN);
      }
      long millis = Math.clamp(limit.toMillis(), 0, Integer.MAX_VALUE);
      return POLL.checked(entries.address(), descriptors.size(), millis) > 0;
    }
  }

  /** The number, or -1 once closed, so that a late call cannot reach another file. */
  public int number() {
    return number.get();
  }

  /** A path by which this process can open the file again. */
  public Path path() {
    return Path.of("/proc/self/fd/" + number());
  }

  /** Reads once. Empty at the end of the file; null if a non-blocking file has nothing yet. */
  public byte @Nullable [] read(Memory buffer) {
    int length = READ.retrying(number(), buffer.address(), buffer.size());
    if (length >= 0) {
      return buffer.getBytes(0, length);
    }
    if (NativeFunction.errno() == Errno.EAGAIN) {
      return null;
    }
    throw READ.failure();
  }

  /** Writes all of the bytes. */
  public void write(byte[] bytes) {
    try (var scratch = new Scratch()) {
      long start = scratch.bytes(bytes);
      int done = 0;
      while (done < bytes.length) {
        done += WRITE.checked(number(), start + done, bytes.length - done);
      }
    }
  }

  /** Gives the descriptor up without closing it; -1 if it is gone already. */
  int release() {
    return number.getAndSet(-1);
  }

  @Override
  public void close() {
    int released = release();
    if (released != -1) {
      // Linux frees the descriptor even when close reports an error.
      CLOSE.call(released);
    }
  }
}
