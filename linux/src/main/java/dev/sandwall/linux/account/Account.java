package dev.sandwall.linux.account;

import static dev.sandwall.linux.NativeLibrary.LIBC;

import dev.sandwall.linux.Memory;
import dev.sandwall.linux.NativeFunction;
import dev.sandwall.linux.Scratch;
import dev.sandwall.linux.SyscallException;
import java.util.Optional;
import java.util.function.Function;

/** A user and its primary group, which a process that starts as root can become. */
public record Account(int uid, int gid) {
  private static final NativeFunction GETPWNAM_R = LIBC.function("getpwnam_r");
  private static final NativeFunction GETGRNAM_R = LIBC.function("getgrnam_r");
  private static final NativeFunction GETUID = LIBC.function("getuid");
  private static final NativeFunction GETEUID = LIBC.function("geteuid");
  private static final NativeFunction SETGROUPS = LIBC.function("setgroups");
  private static final NativeFunction SETRESGID = LIBC.function("setresgid");
  private static final NativeFunction SETRESUID = LIBC.function("setresuid");

  // struct passwd of <pwd.h> and the smaller struct group of <grp.h>, on 64-bit Linux.
  private static final int PASSWD_SIZE = 48;
  private static final int PW_UID = 16;
  private static final int PW_GID = 20;
  private static final int GR_GID = 16;

  /** Looks a user up as the system does. A number needs no entry, and is its own group. */
  public static Optional<Account> named(String name) {
    if (name.matches("[0-9]{1,9}")) {
      return Optional.of(new Account(Integer.parseInt(name), Integer.parseInt(name)));
    }
    return lookUp(
        GETPWNAM_R, name, entry -> new Account(entry.getInt(PW_UID), entry.getInt(PW_GID)));
  }

  /** Looks a group's number up as the system does. */
  public static Optional<Integer> gidOfGroup(String name) {
    return lookUp(GETGRNAM_R, name, entry -> entry.getInt(GR_GID));
  }

  private static <T> Optional<T> lookUp(
      NativeFunction function, String name, Function<Memory, T> reader) {
    try (var scratch = new Scratch()) {
      Memory entry = scratch.allocate(PASSWD_SIZE);
      // A group's entry lists all of its members.
      Memory strings = scratch.allocate(1 << 18);
      Memory found = scratch.allocate(Long.BYTES);
      function.call(
          scratch.string(name),
          entry.address(),
          strings.address(),
          strings.size(),
          found.address());
      return found.getLong(0) == 0 ? Optional.empty() : Optional.of(reader.apply(entry));
    }
  }

  public static boolean processIsRoot() {
    return GETUID.callInt() == 0 || GETEUID.callInt() == 0;
  }

  /**
   * Makes the whole process this user, for good: libc repeats each call on every thread.
   *
   * @throws SyscallException if the kernel refuses, as in a user namespace that maps one user
   * @throws IllegalStateException if the process could still become root
   */
  public void become() {
    // Groups come first, since changing them takes the privilege that is about to go.
    SETGROUPS.checked(0, 0);
    SETRESGID.checked(gid, gid, gid);
    SETRESUID.checked(uid, uid, uid);
    if (SETRESUID.callInt(0, 0, 0) == 0) {
      throw new IllegalStateException("the process could become root again");
    }
  }
}
