package dev.sandwall.linux.child;

import static dev.sandwall.linux.NativeLibrary.LIBC;

import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.Memory;
import dev.sandwall.linux.NativeFunction;
import dev.sandwall.linux.Scratch;
import dev.sandwall.linux.SyscallException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A program started in a process group of its own, with an empty environment, default signal
 * handling and exactly the descriptors given, which {@link ProcessBuilder} cannot do past the first
 * three. It starts in the namespaces of the calling thread. For one thread.
 */
public final class Child implements AutoCloseable {
  // spawn.h and asm-generic/fcntl.h
  private static final int POSIX_SPAWN_SETPGROUP_SETSIGDEF_SETSIGMASK = 2 | 4 | 8;
  private static final int F_DUPFD_CLOEXEC = 1030;
  // More than any of posix_spawnattr_t, posix_spawn_file_actions_t, sigset_t and struct rusage.
  private static final int STRUCT_SIZE = 512;

  private static final NativeFunction SPAWN = LIBC.function("posix_spawn");
  private static final NativeFunction ACTIONS_INIT = fileActions("init");
  private static final NativeFunction ACTIONS_DESTROY = fileActions("destroy");
  private static final NativeFunction ADD_DUP2 = fileActions("adddup2");
  private static final NativeFunction ADD_CLOSE_FROM = fileActions("addclosefrom_np");
  private static final NativeFunction ATTR_INIT = LIBC.function("posix_spawnattr_init");
  private static final NativeFunction SET_FLAGS = LIBC.function("posix_spawnattr_setflags");
  private static final NativeFunction SET_DEFAULT = LIBC.function("posix_spawnattr_setsigdefault");
  private static final NativeFunction SIGFILLSET = LIBC.function("sigfillset");
  private static final NativeFunction FCNTL = LIBC.function("fcntl");
  private static final NativeFunction KILL = LIBC.function("kill");
  private static final NativeFunction WAIT4 = LIBC.function("wait4");

  /**
   * How a program ended.
   *
   * @param code its exit code, or 128 plus the signal that killed it
   * @param cpuTime its processor time, with that of the children it waited for
   */
  public record Exit(int code, Duration cpuTime) {}

  private final int pid;
  private @Nullable Exit exit;

  private Child(int pid) {
    this.pid = pid;
  }

  /**
   * Starts a program.
   *
   * @param command the program's path, then its arguments
   * @param descriptors what it gets as 0, 1, 2 and so on; the caller still owns them
   */
  public static Child start(List<String> command, List<Descriptor> descriptors) {
    var copies = new ArrayList<Descriptor>();
    try (var scratch = new Scratch()) {
      long actions = scratch.allocate(STRUCT_SIZE).address();
      check("posix_spawn_file_actions_init", ACTIONS_INIT, actions);
      try {
        for (int target = 0; target < descriptors.size(); target++) {
          int source = descriptors.get(target).number();
          if (source < descriptors.size()) {
            // An earlier dup2 could overwrite it.
            source = FCNTL.checked(source, F_DUPFD_CLOEXEC, descriptors.size());
            copies.add(new Descriptor(source));
          }
          check("posix_spawn_file_actions_adddup2", ADD_DUP2, actions, source, target);
        }
        check("posix_spawn_file_actions_addclosefrom", ADD_CLOSE_FROM, actions, descriptors.size());
        return spawn(command, actions, scratch);
      } finally {
        ACTIONS_DESTROY.call(actions);
        copies.forEach(Descriptor::close);
      }
    }
  }

  /** The size of a page of memory, which is also the unit in which tmpfs stores files. */
  public static int pageSize() {
    return LIBC.function("getpagesize").callInt();
  }

  public int pid() {
    return pid;
  }

  /** Waits for the program to end. */
  public Exit await() {
    if (exit == null) {
      try (var scratch = new Scratch()) {
        Memory status = scratch.allocate(Integer.BYTES);
        Memory usage = scratch.allocate(STRUCT_SIZE);
        WAIT4.checked(pid, status.address(), 0, usage.address());
        int signal = status.getInt(0) & 0x7f;
        int code = signal == 0 ? (status.getInt(0) >> 8) & 0xff : 128 + signal;
        exit = new Exit(code, timeval(usage, 0).plus(timeval(usage, 16)));
      }
    }
    return exit;
  }

  /** Kills the process group unless the program was waited for, and reaps the program. */
  @Override
  public void close() {
    if (exit == null) {
      KILL.call(-pid, ProcessRef.SIGKILL);
      await();
    }
  }

  private static Child spawn(List<String> command, long actions, Scratch scratch) {
    // A fresh posix_spawnattr_t names a new process group and an empty signal mask already.
    long attributes = scratch.allocate(STRUCT_SIZE).address();
    long allSignals = scratch.allocate(STRUCT_SIZE).address();
    SIGFILLSET.call(allSignals);
    ATTR_INIT.call(attributes);
    SET_DEFAULT.call(attributes, allSignals);
    SET_FLAGS.call(attributes, POSIX_SPAWN_SETPGROUP_SETSIGDEF_SETSIGMASK);

    Memory argv = scratch.allocate((command.size() + 1) * Long.BYTES);
    for (int i = 0; i < command.size(); i++) {
      argv.putLong(i * Long.BYTES, scratch.string(command.get(i)));
    }
    long environment = scratch.allocate(Long.BYTES).address();
    Memory pid = scratch.allocate(Integer.BYTES);
    check(
        "start " + command.getFirst(),
        SPAWN,
        pid.address(),
        argv.getLong(0),
        actions,
        attributes,
        argv.address(),
        environment);
    return new Child(pid.getInt(0));
  }

  private static Duration timeval(Memory usage, int offset) {
    return Duration.ofSeconds(usage.getLong(offset), usage.getLong(offset + Long.BYTES) * 1000);
  }

  private static NativeFunction fileActions(String operation) {
    return LIBC.function("posix_spawn_file_actions_" + operation);
  }

  // These functions return the error number.
  private static void check(String operation, NativeFunction function, long... arguments) {
    int errno = function.callInt(arguments);
    if (errno != 0) {
      throw new SyscallException(operation, errno);
    }
  }
}
