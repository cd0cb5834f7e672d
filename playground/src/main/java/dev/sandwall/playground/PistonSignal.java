package dev.sandwall.playground;

import java.util.Arrays;
import java.util.Optional;

/** The signals that Piston's protocol names, with their numbers from signal(7). */
enum PistonSignal {
  SIGHUP(1),
  SIGINT(2),
  SIGQUIT(3),
  SIGILL(4),
  SIGTRAP(5),
  SIGABRT(6),
  SIGIOT(6),
  SIGBUS(7),
  SIGFPE(8),
  SIGKILL(9),
  SIGUSR1(10),
  SIGSEGV(11),
  SIGUSR2(12),
  SIGPIPE(13),
  SIGALRM(14),
  SIGTERM(15),
  SIGSTKFLT(16),
  SIGCHLD(17),
  SIGCLD(17),
  SIGCONT(18),
  SIGSTOP(19),
  SIGTSTP(20),
  SIGTTIN(21),
  SIGTTOU(22),
  SIGURG(23),
  SIGXCPU(24),
  SIGXFSZ(25),
  SIGVTALRM(26),
  SIGPROF(27),
  SIGWINCH(28),
  SIGIO(29),
  SIGPOLL(29),
  SIGPWR(30),
  SIGSYS(31),
  SIGUNUSED(31),
  // Linux has none of these, and signal 0 does nothing.
  SIGEMT(0),
  SIGINFO(0),
  SIGLOST(0);

  final int number;

  PistonSignal(int number) {
    this.number = number;
  }

  static Optional<PistonSignal> named(String name) {
    return Arrays.stream(values()).filter(signal -> signal.name().equals(name)).findFirst();
  }

  boolean explains(int exitCode) {
    return number != 0 && exitCode == 128 + number;
  }
}
