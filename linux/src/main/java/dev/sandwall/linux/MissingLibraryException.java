package dev.sandwall.linux;

/** A shared library, or a function of one, is not on this machine. */
public final class MissingLibraryException extends RuntimeException {
  private static final long serialVersionUID = 1;

  MissingLibraryException(String name) {
    super(name + " is not installed");
  }
}
