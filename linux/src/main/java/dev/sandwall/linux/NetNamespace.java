package dev.sandwall.linux;

import static dev.sandwall.linux.NativeLibrary.LIBC;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Supplier;

/**
 * A network namespace without a name. It lasts while this object or a socket of its own is open, so
 * even a killed process leaves nothing behind.
 */
public final class NetNamespace implements AutoCloseable {
  private static final int CLONE_NEWNET = 0x40000000; // linux/sched.h
  private static final NativeFunction UNSHARE = LIBC.function("unshare");
  private static final NativeFunction SETNS = LIBC.function("setns");
  private static final String SYSCTL_ROOT = "/proc/sys/net/";

  private final Descriptor handle;

  private NetNamespace(Descriptor handle) {
    this.handle = handle;
  }

  public static NetNamespace create() {
    return NamespaceThread.call(
        () -> {
          UNSHARE.checked(CLONE_NEWNET);
          try {
            return new NetNamespace(
                Descriptor.open("/proc/thread-self/ns/net", Descriptor.O_RDONLY));
          } finally {
            returnTo(((NamespaceThread) Thread.currentThread()));
          }
        });
  }

  /** Runs the work inside. Sockets that it opens and programs that it starts stay there. */
  public <T> T call(Supplier<T> work) {
    return NamespaceThread.call(
        () -> {
          var thread = (NamespaceThread) Thread.currentThread();
          NetNamespace outer = thread.current;
          SETNS.checked(handle.number(), CLONE_NEWNET);
          thread.current = this;
          try {
            return work.get();
          } finally {
            thread.current = outer;
            returnTo(thread);
          }
        });
  }

  /** Sets a sysctl of this namespace, named by its path below /proc/sys/net. */
  public void writeSysctl(String path, String value) {
    call(
        () -> {
          try (var file = Descriptor.open(sysctlFile(path), Descriptor.O_WRONLY)) {
            file.write((value + "\n").getBytes(UTF_8));
          }
          return this;
        });
  }

  public String readSysctl(String path) {
    return call(
        () -> {
          try (var file = Descriptor.open(sysctlFile(path), Descriptor.O_RDONLY);
              var scratch = new Scratch()) {
            byte[] value = file.read(scratch.allocate(256));
            return value == null ? "" : new String(value, UTF_8).strip();
          }
        });
  }

  /** The descriptor by which netlink requests name this namespace. */
  public int descriptorNumber() {
    return handle.number();
  }

  @Override
  public void close() {
    handle.close();
  }

  private static String sysctlFile(String path) {
    if (("/" + path + "/").contains("/../")) {
      throw new SyscallException("sysctl " + path, Errno.EINVAL);
    }
    return SYSCTL_ROOT + path;
  }

  // Outside any call the thread stays where it is: it may lack the right to go back.
  private static void returnTo(NamespaceThread thread) {
    if (thread.current != null) {
      SETNS.checked(thread.current.handle.number(), CLONE_NEWNET);
    }
  }
}
