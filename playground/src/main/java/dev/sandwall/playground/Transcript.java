package dev.sandwall.playground;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.ruby.OutputListener;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A script's two streams as text, in the order in which they arrived. Writing never waits for the
 * reader, and takes memory by the character however small the writes are.
 */
final class Transcript implements OutputListener {
  static final int MAX_PIECE = 32 * 1024;

  private final StringBuilder text = new StringBuilder();
  private final BitSet fromStderr = new BitSet();
  private int taken;

  record Piece(Channel channel, String text) {}

  @Override
  public synchronized void onOutput(Channel channel, byte[] bytes) {
    int start = text.length();
    text.append(new String(bytes, UTF_8));
    fromStderr.set(start, text.length(), channel == Channel.STDERR);
  }

  /** The next stretch from one stream, or null if everything so far has been taken. */
  synchronized @Nullable Piece take() {
    if (taken == text.length()) {
      return null;
    }
    int start = taken;
    boolean isStderr = fromStderr.get(start);
    int change = isStderr ? fromStderr.nextClearBit(start) : fromStderr.nextSetBit(start);
    taken = Math.min(change < 0 ? text.length() : change, start + MAX_PIECE);
    if (Character.isHighSurrogate(text.charAt(taken - 1))) {
      taken++;
    }
    return new Piece(isStderr ? Channel.STDERR : Channel.STDOUT, text.substring(start, taken));
  }

  synchronized String both() {
    return text.toString();
  }
}
