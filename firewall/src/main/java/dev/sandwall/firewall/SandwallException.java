package dev.sandwall.firewall;

import dev.sandwall.firewall.Problem.Kind;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.MissingLibraryException;
import dev.sandwall.linux.SyscallException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Bad input, or a measurement that could not be made. A verdict is never an exception. */
public final class SandwallException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient Problem problem;

  public SandwallException(Problem problem) {
    super(problem.toString());
    this.problem = problem;
  }

  public SandwallException(Kind kind, String message, @Nullable String hint) {
    this(new Problem(kind, null, message, hint));
  }

  public static SandwallException badInput(String message) {
    return new SandwallException(Kind.SUITE, message, null);
  }

  public static SandwallException badInput(String message, String hint) {
    return new SandwallException(Kind.SUITE, message, hint);
  }

  public static SandwallException oracle(String message) {
    return new SandwallException(Kind.ORACLE, message, null);
  }

  /** Runs the work, and turns a refusal by the system into a problem with its remedy. */
  public static <T> T explaining(Supplier<T> work) {
    try {
      return work.get();
    } catch (SyscallException e) {
      throw new SandwallException(Kind.SETUP, String.valueOf(e.getMessage()), remedy(e.errno()));
    } catch (MissingLibraryException e) {
      throw new SandwallException(
          Kind.SETUP, String.valueOf(e.getMessage()), "install the package that provides it");
    }
  }

  public Problem problem() {
    return problem;
  }

  private static String remedy(int errno) {
    return switch (errno) {
      case Errno.EPERM -> "run as root, or inside \"unshare -Ur\"; see \"sandwall doctor\"";
      case Errno.ENOSPC ->
          "raise the sysctl user.max_net_namespaces or user.max_mnt_namespaces, or lower --jobs";
      case Errno.EMFILE, Errno.ENFILE -> "raise \"ulimit -n\", or lower --jobs";
      case Errno.EROFS -> "/proc/sys must be writable; a container needs --privileged";
      default -> "\"sandwall doctor\" checks this machine";
    };
  }
}
