package dev.sandwall.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/**
 * A C function of up to six integer or pointer arguments, looked up at its first call.
 *
 * <p>Linking a signature costs milliseconds at start-up, so all functions share one. That is sound
 * on Linux for x86-64 and AArch64: both pass such arguments, variadic ones too, in 64-bit
 * registers, and a function ignores the registers that it does not declare.
 */
public final class NativeFunction {
  @SuppressWarnings("restricted")
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
              Linker.Option.captureCallState("errno"));

  // On Linux the captured state is errno alone.
  private static final ThreadLocal<Memory> ERRNO =
      ThreadLocal.withInitial(() -> new Memory(Integer.BYTES));

  private final NativeLibrary library;
  private final String name;
  private volatile @Nullable MemorySegment address;

  NativeFunction(NativeLibrary library, String name) {
    this.library = library;
    this.name = name;
  }

  /** Calls a function that returns a pointer, a long or nothing. */
  public long call(long... arguments) {
    MemorySegment target = address;
    if (target == null) {
      target = library.find(name);
      address = target;
    }
    try {
      return (long)
          CALL.invokeExact(
              target,
              ERRNO.get().segment(),
              at(arguments, 0),
              at(arguments, 1),
              at(arguments, 2),
              at(arguments, 3),
              at(arguments, 4),
              at(arguments, 5));
    } catch (Throwable impossible) {
      throw new IllegalStateException("calling " + name, impossible);
    }
  }

  /** Calls a function that returns an int. */
  public int callInt(long... arguments) {
    return (int) call(arguments);
  }

  /** Calls a function that returns -1 on failure, again if a signal interrupts it. */
  public int checked(long... arguments) {
    int result = retrying(arguments);
    if (result == -1) {
      throw failure();
    }
    return result;
  }

  /** Like {@link #checked}, but a failure is left to the caller, who reads {@link #errno}. */
  public int retrying(long... arguments) {
    int result;
    do {
      result = callInt(arguments);
    } while (result == -1 && errno() == Errno.EINTR);
    return result;
  }

  /** The failure of this thread's last call. */
  public SyscallException failure() {
    return new SyscallException(name, errno());
  }

  /** The errno that this thread's last call left. */
  public static int errno() {
    return ERRNO.get().getInt(0);
  }

  private static long at(long[] arguments, int index) {
    return index < arguments.length ? arguments[index] : 0;
  }
}
