package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Names the end of a run. What the host observed outranks what the guest claims.
 *
 * @param stopReason why the host sent its kill, if it did
 * @param truncated whether output was lost to the limit
 */
record Verdict(
    Limits limits, @Nullable Status stopReason, boolean truncated, Reports.@Nullable Ending claim) {
  static final String CANCELLED = "the run was cancelled";

  static final int KILLED = 128 + 9;
  // Out of memory where they cannot raise, Ruby and GMP say this. A crash report may follow.
  private static final List<String> DYING_WORDS =
      List.of("[FATAL] failed to allocate memory", ": NoMemoryError\n", "GNU MP: Cannot ");
  private static final int DYING_WORDS_BYTES = 1 << 18;

  Result result(int exitCode, Output output, Usage usage) {
    byte[] stderr = output.stderr();
    Status status = status(exitCode, stderr);
    return new Result(status, exitCode, output.stdout(), stderr, message(status, exitCode), usage);
  }

  private Status status(int exitCode, byte[] stderr) {
    // A kill that came after the script's own end changed nothing.
    if (stopReason != null && exitCode == KILLED) {
      return stopReason;
    }
    if (truncated) {
      return Status.OUTPUT_LIMIT;
    }
    if (exitCode == 0) {
      return Status.OK;
    }
    if (claim != null) {
      return claim.status();
    }
    int length = Math.min(stderr.length, DYING_WORDS_BYTES);
    String tail = new String(stderr, stderr.length - length, length, ISO_8859_1);
    return DYING_WORDS.stream().anyMatch(tail::contains) ? Status.MEMORY_LIMIT : Status.ERROR;
  }

  private @Nullable String message(Status status, int exitCode) {
    if (status == Status.OK) {
      return null;
    }
    if (status == Status.CANCELLED) {
      return CANCELLED;
    }
    if (status == Status.SANDBOX_FAILURE) {
      return "the watchdog failed, so the script was killed";
    }
    if (status.isLimit()) {
      return limits.describe(status);
    }
    return claim == null || claim.message().isBlank()
        ? "the script ended with exit code " + exitCode
        : claim.message();
  }
}
