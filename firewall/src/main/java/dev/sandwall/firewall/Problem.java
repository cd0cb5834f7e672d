package dev.sandwall.firewall;

import org.jspecify.annotations.Nullable;

/**
 * Why a test has no result.
 *
 * @param hint what to do about it
 */
public record Problem(
    Kind kind, @Nullable Location location, String message, @Nullable String hint) {

  /** Whose fault it is. */
  public enum Kind {
    /** The suite, or a request through the Java API, is wrong. */
    SUITE,
    /** The rules do not load. */
    RULES,
    /** This machine lacks a privilege, program or kernel feature. */
    SETUP,
    /** The evidence is missing or contradicts itself. */
    ORACLE,
    TIMEOUT;

    /** Whether the user's input is at fault, rather than the measurement. */
    public boolean isInput() {
      return this == SUITE || this == RULES;
    }
  }

  /** What nothing foresaw: this machine's lack of memory, or a fault of Sandwall's. */
  public static Problem crash(Throwable cause) {
    return cause instanceof OutOfMemoryError
        ? new Problem(
            Kind.SETUP,
            null,
            "out of memory: " + cause.getMessage(),
            "lower --jobs, or give Java more: JAVA_TOOL_OPTIONS=-Xmx2g")
        : new Problem(
            Kind.ORACLE, null, "Sandwall crashed: " + cause, "please report this, with the input");
  }

  /** This problem, placed here unless it has a place already. */
  public Problem orAt(@Nullable Location fallback) {
    return location != null ? this : new Problem(kind, fallback, message, hint);
  }

  @Override
  public String toString() {
    return (location == null ? "" : location + ": ")
        + message
        + (hint == null ? "" : "\nhint: " + hint);
  }
}
