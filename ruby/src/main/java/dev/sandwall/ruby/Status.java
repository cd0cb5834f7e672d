package dev.sandwall.ruby;

import java.util.Locale;

/** How a run ended. */
public enum Status {
  /** Exit code 0. */
  OK,
  /** An exception, another exit code or a crash. */
  ERROR,
  SYNTAX_ERROR,
  /** A forbidden call raised {@code SecurityError}, and the script did not rescue it. */
  REFUSED,
  TIME_LIMIT,
  MEMORY_LIMIT,
  OBJECT_LIMIT,
  THREAD_LIMIT,
  OUTPUT_LIMIT,
  /** {@link Run#cancel} or {@link Sandbox#close} ended it. */
  CANCELLED,
  /** The sandbox could not do its job. The script is not to blame. */
  SANDBOX_FAILURE;

  /** The name in JSON, such as {@code time_limit}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean isLimit() {
    return switch (this) {
      case TIME_LIMIT, MEMORY_LIMIT, OBJECT_LIMIT, THREAD_LIMIT, OUTPUT_LIMIT -> true;
      case OK, ERROR, SYNTAX_ERROR, REFUSED, CANCELLED, SANDBOX_FAILURE -> false;
    };
  }
}
