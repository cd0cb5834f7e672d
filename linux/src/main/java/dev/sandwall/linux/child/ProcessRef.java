package dev.sandwall.linux.child;

import static dev.sandwall.linux.NativeLibrary.LIBC;

import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.Memory;
import dev.sandwall.linux.NativeFunction;
import dev.sandwall.linux.Scratch;
import dev.sandwall.linux.SyscallException;
import java.time.Duration;

/** A hold on one process, through which a late signal cannot reach the next owner of its id. */
public final class ProcessRef implements AutoCloseable {
  // glibc wraps these from 2.36 on only. Calls as new as these have one number everywhere.
  private static final int SYS_PIDFD_SEND_SIGNAL = 424;
  private static final int SYS_PIDFD_OPEN = 434;
  static final int SIGKILL = 9;

  private static final NativeFunction SYSCALL = LIBC.function("syscall");
  private static final NativeFunction CPU_CLOCK = LIBC.function("clock_getcpuclockid");
  private static final NativeFunction CLOCK_GETTIME = LIBC.function("clock_gettime");

  private final int pid;
  private final Descriptor descriptor;

  public ProcessRef(int pid) {
    int number = SYSCALL.callInt(SYS_PIDFD_OPEN, pid, 0);
    if (number == -1) {
      throw new SyscallException("pidfd_open", NativeFunction.errno());
    }
    this.pid = pid;
    this.descriptor = new Descriptor(number);
  }

  /** The processor time that all threads of a process have used; zero if it is gone. */
  public static Duration cpuTime(int pid) {
    try (var scratch = new Scratch()) {
      Memory result = scratch.allocate(2 * Long.BYTES);
      if (CPU_CLOCK.callInt(pid, result.address()) != 0
          || CLOCK_GETTIME.callInt(result.getInt(0), result.address()) != 0) {
        return Duration.ZERO;
      }
      return Duration.ofSeconds(result.getLong(0), result.getLong(Long.BYTES));
    }
  }

  public int pid() {
    return pid;
  }

  /** Sends SIGKILL, from any thread. False once the process has ended or this is closed. */
  public boolean kill() {
    return signal(SIGKILL);
  }

  /** False if the process has ended, this is closed, or there is no such signal. */
  public synchronized boolean signal(int number) {
    return SYSCALL.call(SYS_PIDFD_SEND_SIGNAL, descriptor.number(), number, 0, 0) == 0;
  }

  @Override
  public synchronized void close() {
    descriptor.close();
  }
}
