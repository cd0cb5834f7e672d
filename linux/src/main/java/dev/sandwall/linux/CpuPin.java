package dev.sandwall.linux;

import static dev.sandwall.linux.NativeLibrary.LIBC;

/**
 * Keeps the calling thread on the processor where it is, until closed. The kernel queues received
 * packets per processor, so only then can one packet not overtake another.
 */
public final class CpuPin implements AutoCloseable {
  private static final int MASK_BYTES = 1024;
  private static final NativeFunction GETCPU = LIBC.function("sched_getcpu");
  private static final NativeFunction GET_AFFINITY = LIBC.function("sched_getaffinity");
  private static final NativeFunction SET_AFFINITY = LIBC.function("sched_setaffinity");

  private final Scratch scratch = new Scratch();
  private final Memory allowed = scratch.allocate(MASK_BYTES);

  public CpuPin() {
    GET_AFFINITY.checked(0, MASK_BYTES, allowed.address());
    int cpu = GETCPU.checked();
    Memory one = scratch.allocate(MASK_BYTES);
    one.putLong(cpu / Long.SIZE * Long.BYTES, 1L << (cpu % Long.SIZE));
    SET_AFFINITY.checked(0, MASK_BYTES, one.address());
  }

  @Override
  public void close() {
    try (scratch) {
      SET_AFFINITY.checked(0, MASK_BYTES, allowed.address());
    }
  }
}
