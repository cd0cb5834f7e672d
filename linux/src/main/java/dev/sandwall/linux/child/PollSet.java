package dev.sandwall.linux.child;

import static dev.sandwall.linux.NativeLibrary.LIBC;

import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.Memory;
import dev.sandwall.linux.NativeFunction;

/** Waits for any of a few descriptors, each in a numbered slot. For one thread. */
public final class PollSet {
  public static final int FOREVER = -1;

  // asm-generic/poll.h; in struct pollfd, events and revents share the second word.
  private static final int POLLIN = 1;
  private static final int POLLOUT = 4;
  private static final int POLLFD_SIZE = 8;

  private static final NativeFunction POLL = LIBC.function("poll");

  private final Memory entries;

  public PollSet(int slots) {
    entries = new Memory(slots * POLLFD_SIZE);
    for (int slot = 0; slot < slots; slot++) {
      clear(slot);
    }
  }

  /** A descriptor that is closed leaves the slot empty. */
  public void forReading(int slot, Descriptor descriptor) {
    set(slot, descriptor.number(), POLLIN);
  }

  public void forWriting(int slot, Descriptor descriptor) {
    set(slot, descriptor.number(), POLLOUT);
  }

  public void clear(int slot) {
    set(slot, -1, 0);
  }

  /** False if the time ran out first. */
  public boolean await(int millis) {
    return POLL.checked(entries.address(), entries.size() / POLLFD_SIZE, millis) > 0;
  }

  /** Whether the last wait found that the slot's call would not block. */
  public boolean isReady(int slot) {
    return entries.getInt(slot * POLLFD_SIZE + Integer.BYTES) >>> Short.SIZE != 0;
  }

  private void set(int slot, int number, int events) {
    entries.putInt(slot * POLLFD_SIZE, number);
    entries.putInt(slot * POLLFD_SIZE + Integer.BYTES, events);
  }
}
