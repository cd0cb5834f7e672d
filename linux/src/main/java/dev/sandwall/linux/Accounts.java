package dev.sandwall.linux;

import static dev.sandwall.linux.NativeLibrary.LIBC;

import java.util.OptionalInt;

/** This machine's users and groups, by name. */
public final class Accounts {
  // In struct passwd and struct group alike, the id follows two pointers.
  private static final int ID_OFFSET = 16;
  private static final int BUFFER_SIZE = 1 << 18;
  private static final NativeFunction GETPWNAM = LIBC.function("getpwnam_r");
  private static final NativeFunction GETGRNAM = LIBC.function("getgrnam_r");

  private Accounts() {}

  public static OptionalInt uid(String name) {
    return lookUp(GETPWNAM, name);
  }

  public static OptionalInt gid(String name) {
    return lookUp(GETGRNAM, name);
  }

  private static OptionalInt lookUp(NativeFunction function, String name) {
    try (var scratch = new Scratch()) {
      Memory entry = scratch.allocate(64);
      Memory found = scratch.allocate(Long.BYTES);
      long strings = scratch.allocate(BUFFER_SIZE).address();
      function.call(scratch.string(name), entry.address(), strings, BUFFER_SIZE, found.address());
      return found.getLong(0) == 0 ? OptionalInt.empty() : OptionalInt.of(entry.getInt(ID_OFFSET));
    }
  }
}
