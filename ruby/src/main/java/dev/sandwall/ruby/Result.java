package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.StringWriter;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** How a run ended, and what it wrote until then. Immutable. */
public final class Result {
  private final Status status;
  private final int exitCode;
  private final byte[] stdout;
  private final byte[] stderr;
  private final @Nullable String message;
  private final Usage usage;

  Result(
      Status status,
      int guestExitCode,
      byte[] stdout,
      byte[] stderr,
      @Nullable String message,
      Usage usage) {
    this.status = status;
    this.exitCode =
        switch (status) {
          case OK, ERROR, SYNTAX_ERROR -> guestExitCode;
          case TIME_LIMIT, MEMORY_LIMIT, OBJECT_LIMIT, THREAD_LIMIT, OUTPUT_LIMIT -> 124;
          case SANDBOX_FAILURE -> 125;
          case REFUSED -> 126;
          case CANCELLED -> 130;
        };
    this.stdout = stdout;
    this.stderr = stderr;
    this.message = message;
    this.usage = usage;
  }

  static Result withoutRunning(Status status, String message) {
    return new Result(status, 0, new byte[0], new byte[0], message, Usage.NONE);
  }

  public Status status() {
    return status;
  }

  /**
   * The script's own exit code; or 124 for a limit, 125 for a sandbox failure, 126 for a refusal
   * and 130 for a cancelled run. A script can exit with those too, so decide by {@link #status}.
   */
  public int exitCode() {
    return exitCode;
  }

  /** Decoded as UTF-8, with U+FFFD for each broken sequence. */
  public String stdout() {
    return new String(stdout, UTF_8);
  }

  /** Decoded as UTF-8, with U+FFFD for each broken sequence. */
  public String stderr() {
    return new String(stderr, UTF_8);
  }

  public byte[] stdoutBytes() {
    return stdout.clone();
  }

  public byte[] stderrBytes() {
    return stderr.clone();
  }

  /** One line on why the run ended; null when it is ok. It may quote the script's own text. */
  public @Nullable String message() {
    return message;
  }

  public Usage usage() {
    return usage;
  }

  /** The result as one JSON object, on one line. */
  public String toJson() {
    var text = new StringWriter();
    writeJson(text);
    return text.toString();
  }

  /** Writes {@link #toJson} and flushes. A failure of the writer is an UncheckedIOException. */
  public void writeJson(Writer out) {
    ResultJson.write(this, out);
  }

  Reader open(OutputListener.Channel channel) {
    return new InputStreamReader(
        new ByteArrayInputStream(channel == OutputListener.Channel.STDOUT ? stdout : stderr),
        UTF_8);
  }

  @Override
  public String toString() {
    return toJson();
  }
}
