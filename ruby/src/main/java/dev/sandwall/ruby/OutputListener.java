package dev.sandwall.ruby;

/** Gets a script's output as it is written. */
@FunctionalInterface
public interface OutputListener {
  /** For a caller who wants only the result. */
  OutputListener NONE = (channel, bytes) -> {};

  enum Channel {
    STDOUT,
    STDERR
  }

  /**
   * Called on the run's own thread, in order for each channel, and never after the result is there.
   * A chunk ends inside a UTF-8 character only if the output does, so each can be decoded alone.
   *
   * <p>A listener that blocks holds the script up, while its time limit runs on. One that throws
   * cancels the run.
   */
  void onOutput(Channel channel, byte[] bytes);

  /**
   * The script has begun to wait for input, or has gone on. Called like {@link #onOutput}, and only
   * for a request with an {@link Request#withInputWait input wait}.
   */
  default void onInputWait(boolean waiting) {}
}
