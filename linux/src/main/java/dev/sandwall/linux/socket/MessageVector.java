package dev.sandwall.linux.socket;

import static dev.sandwall.linux.NativeLibrary.LIBC;

import dev.sandwall.linux.Errno;
import dev.sandwall.linux.Memory;
import dev.sandwall.linux.NativeFunction;
import java.util.ArrayList;
import java.util.List;

/** Reads many small datagrams in one system call. */
public final class MessageVector {
  public static final int CAPACITY = 64;

  /** Longer datagrams are cut to this length. */
  private static final int SLOT_SIZE = 2048;

  // struct mmsghdr and struct iovec, on 64-bit Linux
  private static final int HEADER_SIZE = 64;
  private static final int MSG_IOV = 16;
  private static final int MSG_IOVLEN = 24;
  private static final int MSG_LEN = 56;
  private static final int IOVEC_SIZE = 16;
  private static final int IOVECS = CAPACITY * HEADER_SIZE;
  private static final int SLOTS = IOVECS + CAPACITY * IOVEC_SIZE;

  private static final NativeFunction RECVMMSG = LIBC.function("recvmmsg");
  private static final ThreadLocal<Memory> VECTOR = ThreadLocal.withInitial(MessageVector::layOut);

  private MessageVector() {}

  /** Up to {@link #CAPACITY} waiting datagrams. */
  public static List<byte[]> receive(Socket socket) {
    Memory vector = VECTOR.get();
    int count = RECVMMSG.retrying(socket.descriptor().number(), vector.address(), CAPACITY, 0, 0);
    if (count == -1 && NativeFunction.errno() != Errno.EAGAIN) {
      throw RECVMMSG.failure();
    }
    var datagrams = new ArrayList<byte[]>(Math.max(count, 0));
    for (int i = 0; i < count; i++) {
      datagrams.add(
          vector.getBytes(SLOTS + i * SLOT_SIZE, vector.getInt(i * HEADER_SIZE + MSG_LEN)));
    }
    return datagrams;
  }

  private static Memory layOut() {
    var vector = new Memory(SLOTS + CAPACITY * SLOT_SIZE);
    for (int i = 0; i < CAPACITY; i++) {
      int iovec = IOVECS + i * IOVEC_SIZE;
      int slot = SLOTS + i * SLOT_SIZE;
      vector.putLong(i * HEADER_SIZE + MSG_IOV, vector.address() + iovec);
      vector.putLong(i * HEADER_SIZE + MSG_IOVLEN, 1);
      vector.putLong(iovec, vector.address() + slot);
      vector.putLong(iovec + Long.BYTES, SLOT_SIZE);
    }
    return vector;
  }
}
