package dev.sandwall.linux;

import static dev.sandwall.linux.NativeLibrary.LIBC;

import java.util.function.Supplier;

/** The ids that own a new socket, which is what a firewall's owner matches compare. */
public record FileIdentity(int uid, int gid) {
  public static final FileIdentity ROOT = new FileIdentity(0, 0);

  // Unlike setuid, these change the calling thread alone.
  private static final NativeFunction SETFSUID = LIBC.function("setfsuid");
  private static final NativeFunction SETFSGID = LIBC.function("setfsgid");

  /**
   * Runs the work with these ids.
   *
   * @throws SyscallException with EINVAL if the user namespace does not map one of them
   */
  public <T> T call(Supplier<T> work) {
    int oldGid = SETFSGID.callInt(gid);
    int oldUid = SETFSUID.callInt(uid);
    try {
      // Neither call reports failure, but an invalid id makes each return the current one.
      if (SETFSUID.callInt(-1) != uid || SETFSGID.callInt(-1) != gid) {
        throw new SyscallException("taking user " + uid + " and group " + gid, Errno.EINVAL);
      }
      return work.get();
    } finally {
      SETFSUID.call(oldUid);
      SETFSGID.call(oldGid);
    }
  }
}
