package dev.sandwall.linux;

/** The kernel refused an operation. */
public final class SyscallException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int errno;

  public SyscallException(String operation, int errno) {
    super(operation + ": " + Errno.describe(errno));
    this.errno = errno;
  }

  /** With the kernel's own explanation, as netlink gives one. */
  public SyscallException(String operation, int errno, String explanation) {
    super(operation + ": " + Errno.describe(errno) + " (" + explanation + ")");
    this.errno = errno;
  }

  public int errno() {
    return errno;
  }
}
