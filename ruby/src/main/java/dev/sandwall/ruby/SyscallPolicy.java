package dev.sandwall.ruby;

import static dev.sandwall.linux.seccomp.SeccompFilter.Action.ALLOW;
import static dev.sandwall.linux.seccomp.SeccompFilter.Condition.intEquals;

import dev.sandwall.linux.Errno;
import dev.sandwall.linux.seccomp.SeccompFilter;
import dev.sandwall.linux.seccomp.SeccompFilter.Action;
import dev.sandwall.linux.seccomp.SeccompFilter.Condition;

/**
 * The system calls that a guest may make. bubblewrap installs the allow list before it executes
 * Ruby, so that list holds a few calls that only the boot needs. The prelude takes them away with a
 * second filter before it parses the script.
 */
final class SyscallPolicy {
  private static final Action DENY = Action.failWith(Errno.EPERM);

  private static final String MEMORY = "brk munmap mremap mprotect madvise";
  private static final String DESCRIPTORS =
      "read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 eventfd2 "
          + "poll ppoll select pselect6 epoll_ctl epoll_wait epoll_pwait";
  private static final String FILES =
      "open openat stat lstat fstat newfstatat statx access faccessat faccessat2 getdents64 "
          + "readlink readlinkat getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename "
          + "renameat renameat2 link linkat symlink symlinkat chmod fchmod fchmodat chown fchown "
          + "lchown fchownat umask truncate ftruncate utimensat fsync fdatasync flock";
  private static final String THREADS =
      "futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity exit "
          + "exit_group wait4";
  private static final String SIGNALS =
      "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall";
  private static final String TIME =
      "clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times timer_create "
          + "timer_settime timer_gettime timer_delete";
  private static final String IDENTITY =
      "getpid getppid gettid getuid geteuid getgid getegid getresuid getresgid getgroups getpgrp "
          + "getpgid getsid getpriority getrlimit getrusage uname getrandom";
  private static final String IP_SOCKETS =
      "connect bind listen accept accept4 shutdown sendto recvfrom sendmsg recvmsg sendmmsg "
          + "getsockname getpeername getsockopt setsockopt";
  // Ruby's one epoll instance comes from the boot. Many could hold much of the kernel's memory.
  private static final String BOOT_ONLY =
      "execve mount capget capset setpriority seccomp epoll_create1";

  // Told that these do not exist, the C library and Ruby fall back on calls that are allowed.
  // clone3 keeps its flags in memory, where a filter cannot read them.
  private static final String ABSENT = "clone3 copy_file_range sendfile splice fchmodat2";

  // linux/sched.h: CLONE_VM, FS, FILES, SIGHAND and THREAD make a thread; SYSVSEM, SETTLS,
  // PARENT_SETTID, CHILD_CLEARTID, DETACHED and CHILD_SETTID may come with them.
  private static final long THREAD_FLAGS = 0x10f00;
  private static final long HARMLESS_FLAGS = 0x17c0000;

  // F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL and F_DUPFD_CLOEXEC. Locks and larger pipes would
  // hold kernel memory that no limit counts, and F_SETOWN aims signals.
  private static final int[] FCNTL_COMMANDS = {0, 1, 2, 3, 4, 1030};
  // TCGETS, TCGETS2, TIOCGWINSZ and FIONREAD.
  private static final int[] IOCTL_REQUESTS = {0x5401, 0x802c542a, 0x5413, 0x541b};
  // PR_SET_NAME and PR_GET_NAME.
  private static final int[] PRCTL_OPTIONS = {15, 16};
  // PR_SET_DUMPABLE, PR_CAPBSET_DROP and PR_SET_THP_DISABLE.
  private static final int[] BOOT_PRCTL_OPTIONS = {4, 24, 41};

  // linux/mman.h
  private static final int MAP_TYPE_AND_HUGETLB = 0xf | 0x40000;
  private static final int MAP_PRIVATE = 2;

  private static final int GUEST_PID = 1;
  private static final int AF_INET = 2;
  private static final int AF_INET6 = 10;
  private static final int SOCK_TYPE_MASK = 0xf;
  // SOCK_STREAM and SOCK_DGRAM, each with its default protocol or with TCP and UDP by number.
  private static final int[][] SOCKET_KINDS = {{1, 0}, {1, 6}, {2, 0}, {2, 17}};

  private SyscallPolicy() {}

  static byte[] allowList(boolean networked) {
    try (var filter = new SeccompFilter(DENY)) {
      add(filter, ALLOW, MEMORY, DESCRIPTORS, FILES, THREADS, SIGNALS, TIME, IDENTITY, BOOT_ONLY);
      for (String call : ABSENT.split(" ", -1)) {
        if (SeccompFilter.knows(call)) {
          filter.add(Action.failWith(Errno.ENOSYS), call);
        }
      }
      filter.add(ALLOW, "clone", new Condition(0, ~HARMLESS_FLAGS, THREAD_FLAGS));
      // Shared memory stays allocated once all but a page of it is unmapped, unseen by RLIMIT_AS.
      filter.add(ALLOW, "mmap", new Condition(3, MAP_TYPE_AND_HUGETLB, MAP_PRIVATE));
      // A process group reaches across pid namespaces, so kill(0, ...) must not pass.
      filter.add(ALLOW, "kill", intEquals(0, GUEST_PID));
      filter.add(ALLOW, "tgkill", intEquals(0, GUEST_PID));
      // Without capabilities, limits can only fall.
      filter.add(ALLOW, "prlimit64", intEquals(0, 0));
      addEach(filter, ALLOW, "fcntl", 1, FCNTL_COMMANDS);
      addEach(filter, ALLOW, "ioctl", 1, IOCTL_REQUESTS);
      addEach(filter, ALLOW, "prctl", 0, PRCTL_OPTIONS);
      addEach(filter, ALLOW, "prctl", 0, BOOT_PRCTL_OPTIONS);
      if (networked) {
        allowIpSockets(filter);
      }
      return filter.compile();
    }
  }

  static byte[] afterBoot() {
    try (var filter = new SeccompFilter(ALLOW)) {
      add(filter, DENY, BOOT_ONLY);
      addEach(filter, DENY, "prctl", 0, BOOT_PRCTL_OPTIONS);
      return filter.compile();
    }
  }

  private static void allowIpSockets(SeccompFilter filter) {
    add(filter, ALLOW, IP_SOCKETS);
    for (int family : new int[] {AF_INET, AF_INET6}) {
      for (int[] kind : SOCKET_KINDS) {
        var type = new Condition(1, SOCK_TYPE_MASK, kind[0]);
        filter.add(ALLOW, "socket", intEquals(0, family), type, intEquals(2, kind[1]));
      }
    }
  }

  private static void add(SeccompFilter filter, Action action, String... lists) {
    for (String call : String.join(" ", lists).split(" ", -1)) {
      filter.add(action, call);
    }
  }

  private static void addEach(
      SeccompFilter filter, Action action, String call, int argument, int[] values) {
    for (int value : values) {
      filter.add(action, call, intEquals(argument, value));
    }
  }
}
