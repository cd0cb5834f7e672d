package dev.sandwall.linux.socket;

import static dev.sandwall.linux.NativeLibrary.LIBC;

import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.Memory;
import dev.sandwall.linux.NativeFunction;
import dev.sandwall.linux.Scratch;
import dev.sandwall.linux.SyscallException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** A non-blocking socket of any family. Addresses are the bytes of a struct sockaddr. */
public final class Socket implements AutoCloseable {
  // sys/socket.h and asm-generic/socket.h
  public static final int SOCK_STREAM = 1;
  public static final int SOCK_DGRAM = 2;
  public static final int SOCK_RAW = 3;
  public static final int SOL_SOCKET = 1;
  private static final int SO_SNDBUF = 7;
  private static final int SO_RCVBUF = 8;
  private static final int SO_SNDBUFFORCE = 32;
  private static final int SO_RCVBUFFORCE = 33;
  private static final int MSG_NOSIGNAL = 0x4000;
  private static final int FLAGS = Descriptor.O_NONBLOCK | Descriptor.O_CLOEXEC;
  private static final int SOCKADDR_SIZE = 128;

  private static final NativeFunction SOCKET = LIBC.function("socket");
  private static final NativeFunction BIND = LIBC.function("bind");
  private static final NativeFunction CONNECT = LIBC.function("connect");
  private static final NativeFunction LISTEN = LIBC.function("listen");
  private static final NativeFunction ACCEPT = LIBC.function("accept4");
  private static final NativeFunction SENDTO = LIBC.function("sendto");
  private static final NativeFunction RECVFROM = LIBC.function("recvfrom");
  private static final NativeFunction SETSOCKOPT = LIBC.function("setsockopt");
  private static final NativeFunction GETSOCKOPT = LIBC.function("getsockopt");

  /** More than the largest IP packet with its link header. */
  private static final int DATA_SIZE = 1 << 17;

  private static final ThreadLocal<Memory> BUFFER =
      ThreadLocal.withInitial(() -> new Memory(DATA_SIZE + SOCKADDR_SIZE + Integer.BYTES));

  /** What one read returned. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Received(byte[] data, byte[] sender) {}

  private final Descriptor descriptor;

  public Socket(Descriptor descriptor) {
    this.descriptor = descriptor;
  }

  /** Opens a socket in the calling thread's network namespace. */
  public static Socket open(int family, int type, int protocol) {
    return new Socket(new Descriptor(SOCKET.checked(family, type | FLAGS, protocol)));
  }

  /** A buffer for building a C struct. */
  public static ByteBuffer struct(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
  }

  /** A view of bytes as a C struct. */
  public static ByteBuffer struct(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
  }

  public Descriptor descriptor() {
    return descriptor;
  }

  public void bind(byte[] address) {
    try (var scratch = new Scratch()) {
      BIND.checked(descriptor.number(), scratch.bytes(address), address.length);
    }
  }

  /** Starts to connect, and does not wait for the answer. */
  public void connect(byte[] address) {
    try (var scratch = new Scratch()) {
      if (CONNECT.retrying(descriptor.number(), scratch.bytes(address), address.length) == -1
          && NativeFunction.errno() != Errno.EINPROGRESS) {
        throw CONNECT.failure();
      }
    }
  }

  /** Resets a stream, or stops listening. A socket that does neither is left as it is. */
  void disconnect() {
    try (var scratch = new Scratch()) {
      // Zeros are AF_UNSPEC.
      CONNECT.retrying(
          descriptor.number(), scratch.allocate(SOCKADDR_SIZE).address(), SOCKADDR_SIZE);
    }
  }

  public void listen() {
    LISTEN.checked(descriptor.number(), 16);
  }

  /** The next connection, or null if none waits. */
  public @Nullable Socket accept() {
    int accepted = orNothing(ACCEPT, ACCEPT.retrying(descriptor.number(), 0, 0, FLAGS));
    return accepted == -1 ? null : new Socket(new Descriptor(accepted));
  }

  /** Sends to the connected peer, and returns how many bytes the kernel took. */
  public int send(byte[] data) {
    return sendTo(data, new byte[0]);
  }

  public int sendTo(byte[] data, byte[] address) {
    Memory outbox =
        data.length <= DATA_SIZE ? BUFFER.get() : new Memory(data.length + SOCKADDR_SIZE);
    outbox.putBytes(0, address);
    outbox.putBytes(SOCKADDR_SIZE, data);
    long start = outbox.address();
    try {
      int sent =
          SENDTO.retrying(
              descriptor.number(),
              start + SOCKADDR_SIZE,
              data.length,
              MSG_NOSIGNAL,
              address.length == 0 ? 0 : start,
              address.length);
      return Math.max(0, orNothing(SENDTO, sent));
    } finally {
      Reference.reachabilityFence(outbox);
    }
  }

  /** Reads once; null if nothing waits. */
  public @Nullable Received receive() {
    Memory inbox = BUFFER.get();
    long start = inbox.address();
    int lengthOffset = DATA_SIZE + SOCKADDR_SIZE;
    inbox.putInt(lengthOffset, SOCKADDR_SIZE);
    int length =
        RECVFROM.retrying(
            descriptor.number(), start, DATA_SIZE, 0, start + DATA_SIZE, start + lengthOffset);
    if (orNothing(RECVFROM, length) == -1) {
      return null;
    }
    return new Received(
        inbox.getBytes(0, length), inbox.getBytes(DATA_SIZE, inbox.getInt(lengthOffset)));
  }

  public void setOption(int level, int name, int value) {
    setOption(level, name, struct(Integer.BYTES).putInt(value).array());
  }

  public void setOption(int level, int name, byte[] value) {
    try (var scratch = new Scratch()) {
      SETSOCKOPT.checked(descriptor.number(), level, name, scratch.bytes(value), value.length);
    }
  }

  public ByteBuffer getOption(int level, int name, int size) {
    try (var scratch = new Scratch()) {
      Memory value = scratch.allocate(size);
      Memory length = scratch.allocate(Integer.BYTES);
      length.putInt(0, size);
      GETSOCKOPT.checked(descriptor.number(), level, name, value.address(), length.address());
      return struct(value.getBytes(0, size));
    }
  }

  /** Asks for a receive buffer of this size, and returns the size that the kernel allowed. */
  public int growReceiveBuffer(int bytes) {
    return grow(SO_RCVBUFFORCE, SO_RCVBUF, bytes);
  }

  /** Asks for a send buffer of this size, and returns the size that the kernel allowed. */
  public int growSendBuffer(int bytes) {
    return grow(SO_SNDBUFFORCE, SO_SNDBUF, bytes);
  }

  @Override
  public void close() {
    descriptor.close();
  }

  private int grow(int forced, int capped, int bytes) {
    // The kernel doubles what it is given.
    try {
      setOption(SOL_SOCKET, forced, bytes / 2);
    } catch (SyscallException notTheHostsRoot) {
      setOption(SOL_SOCKET, capped, bytes / 2);
    }
    return getOption(SOL_SOCKET, capped, Integer.BYTES).getInt();
  }

  private static int orNothing(NativeFunction function, int result) {
    if (result == -1 && NativeFunction.errno() != Errno.EAGAIN) {
      throw function.failure();
    }
    return result;
  }
}
