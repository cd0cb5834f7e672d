package dev.sandwall.linux.netlink;

/** Bytes from a netlink socket are not what their type promises. */
public final class MalformedMessageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MalformedMessageException(String problem) {
    super(problem);
  }
}
