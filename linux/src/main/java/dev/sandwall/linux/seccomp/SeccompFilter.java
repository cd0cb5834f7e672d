package dev.sandwall.linux.seccomp;

import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.Memory;
import dev.sandwall.linux.NativeFunction;
import dev.sandwall.linux.NativeLibrary;
import dev.sandwall.linux.Scratch;
import dev.sandwall.linux.SyscallException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Compiles seccomp rules to classic BPF with libseccomp, for another process to install. A call
 * made by the conventions of a foreign architecture always kills that process. Not thread-safe.
 */
public final class SeccompFilter implements AutoCloseable {
  // seccomp.h
  private static final int SCMP_FLTATR_ACT_BADARCH = 2;
  private static final int SCMP_FLTATR_CTL_OPTIMIZE = 8;
  private static final int BINARY_TREE = 2;
  private static final int SCMP_CMP_MASKED_EQ = 7;
  private static final int SCMP_ARG_CMP_SIZE = 24;
  private static final int NR_SCMP_ERROR = -1;
  private static final int SCMP_ACT_KILL_PROCESS = 0x80000000;

  private static final NativeLibrary LIBSECCOMP = NativeLibrary.named("libseccomp.so.2");
  private static final NativeFunction INIT = LIBSECCOMP.function("seccomp_init");
  private static final NativeFunction RELEASE = LIBSECCOMP.function("seccomp_release");
  private static final NativeFunction ATTR_SET = LIBSECCOMP.function("seccomp_attr_set");
  private static final NativeFunction RULE_ADD = LIBSECCOMP.function("seccomp_rule_add_array");
  private static final NativeFunction EXPORT_BPF = LIBSECCOMP.function("seccomp_export_bpf");
  private static final NativeFunction RESOLVE = LIBSECCOMP.function("seccomp_syscall_resolve_name");

  /** What the kernel does with a call. */
  public record Action(int code) {
    public static final Action ALLOW = new Action(0x7fff0000);

    public static Action failWith(int errno) {
      return new Action(0x00050000 | errno);
    }
  }

  /** Holds when the bits of an argument, counted from 0, that the mask selects equal the value. */
  public record Condition(int argument, long mask, long value) {
    /** For an argument of type int, whose upper half the kernel ignores. */
    public static Condition intEquals(int argument, int value) {
      return new Condition(argument, 0xffffffffL, Integer.toUnsignedLong(value));
    }
  }

  private long context;

  /** Starts a filter whose action for every call without a rule is the one given. */
  public SeccompFilter(Action otherwise) {
    context = INIT.call(otherwise.code());
    if (context == 0) {
      throw new IllegalArgumentException("libseccomp does not know " + otherwise);
    }
    check("seccomp_attr_set", ATTR_SET, context, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS);
    // Only a matter of speed, and libseccomp before 2.5 lacks it.
    ATTR_SET.call(context, SCMP_FLTATR_CTL_OPTIMIZE, BINARY_TREE);
  }

  /** The number of a system call on this architecture, or a negative one if it has no such call. */
  public static int number(String call) {
    try (var scratch = new Scratch()) {
      return RESOLVE.callInt(scratch.string(call));
    }
  }

  /** Whether libseccomp knows the name, on any architecture. */
  public static boolean knows(String call) {
    return number(call) != NR_SCMP_ERROR;
  }

  /**
   * Adds a rule that applies when all of its conditions hold. A call that this architecture lacks
   * needs none.
   *
   * @throws IllegalArgumentException if libseccomp does not know the call
   */
  public void add(Action action, String call, Condition... conditions) {
    int number = number(call);
    if (number == NR_SCMP_ERROR) {
      throw new IllegalArgumentException("libseccomp does not know the system call " + call);
    }
    if (number < 0) {
      return;
    }
    try (var scratch = new Scratch()) {
      Memory array = scratch.allocate((conditions.length + 1) * SCMP_ARG_CMP_SIZE);
      for (int i = 0; i < conditions.length; i++) {
        int start = i * SCMP_ARG_CMP_SIZE;
        array.putInt(start, conditions[i].argument());
        array.putInt(start + 4, SCMP_CMP_MASKED_EQ);
        array.putLong(start + 8, conditions[i].mask());
        array.putLong(start + 16, conditions[i].value());
      }
      String operation = "seccomp_rule_add " + call;
      check(
          operation, RULE_ADD, context, action.code(), number, conditions.length, array.address());
    }
  }

  /** The program, as an array of {@code struct sock_filter}. */
  public byte[] compile() {
    try (var file = Descriptor.inMemory(new byte[0])) {
      check("seccomp_export_bpf", EXPORT_BPF, context, file.number());
      try (var program = new FileInputStream(file.path().toFile())) {
        return program.readAllBytes();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    RELEASE.call(context);
    context = 0;
  }

  // libseccomp returns errors as negative numbers.
  private static void check(String operation, NativeFunction function, long... arguments) {
    int result = function.callInt(arguments);
    if (result < 0) {
      throw new SyscallException(operation, -result);
    }
  }
}
