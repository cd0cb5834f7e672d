package dev.sandwall.linux;

import static dev.sandwall.linux.NativeLibrary.LIBC;

import java.nio.file.Path;
import java.util.function.Function;

/** A mount namespace that one short-lived thread, and the programs that it starts, can see. */
public final class PrivateMounts {
  // linux/sched.h and linux/mount.h
  private static final int CLONE_NEWNS = 0x20000;
  private static final int MS_BIND = 0x1000;
  private static final int MS_REC = 0x4000;
  private static final int MS_PRIVATE = 0x40000;
  private static final NativeFunction UNSHARE = LIBC.function("unshare");
  private static final NativeFunction MOUNT = LIBC.function("mount");

  private PrivateMounts() {}

  public static <T> T call(Function<PrivateMounts, T> work) {
    return NamespaceThread.callOnce(
        () -> {
          UNSHARE.checked(CLONE_NEWNS);
          // Before anything else: a mount under a shared parent would appear on the host.
          mount("none", Path.of("/"), "none", MS_REC | MS_PRIVATE);
          return work.apply(new PrivateMounts());
        });
  }

  /** Mounts a new file system that needs no device, such as tmpfs or sysfs. */
  public void mountNew(String type, Path target) {
    mount(type, target, type, 0);
  }

  public void bind(Path source, Path target) {
    mount(source.toString(), target, "none", MS_BIND | MS_REC);
  }

  private static void mount(String source, Path target, String type, int flags) {
    try (var scratch = new Scratch()) {
      long where = scratch.string(target.toString());
      if (MOUNT.retrying(scratch.string(source), where, scratch.string(type), flags, 0) == -1) {
        throw new SyscallException("mount " + source + " on " + target, NativeFunction.errno());
      }
    }
  }
}
