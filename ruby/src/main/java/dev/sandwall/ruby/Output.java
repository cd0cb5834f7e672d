package dev.sandwall.ruby;

import dev.sandwall.ruby.OutputListener.Channel;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/** Keeps a script's two streams up to the output limit, and passes them on as they come. */
final class Output {
  private final OutputListener listener;
  private final Kept stdout = new Kept(Channel.STDOUT);
  private final Kept stderr = new Kept(Channel.STDERR);
  private long allowance;

  Output(long limit, OutputListener listener) {
    this.allowance = limit;
    this.listener = listener;
  }

  /** Keeps as much as the limit allows; false if that was not all. */
  boolean keep(Channel channel, byte[] bytes) {
    int allowed = (int) Math.min(bytes.length, allowance);
    allowance -= allowed;
    (channel == Channel.STDOUT ? stdout : stderr).write(bytes, 0, allowed);
    return allowed == bytes.length;
  }

  /** Gives the listener what is new. Until the end, a character that is not yet whole waits. */
  void deliver(boolean atEnd) {
    stdout.deliver(listener, atEnd);
    stderr.deliver(listener, atEnd);
  }

  byte[] stdout() {
    return stdout.toByteArray();
  }

  byte[] stderr() {
    return stderr.toByteArray();
  }

  private static final class Kept extends ByteArrayOutputStream {
    private final Channel channel;
    private int delivered;

    Kept(Channel channel) {
      this.channel = channel;
    }

    void deliver(OutputListener listener, boolean atEnd) {
      int start = delivered;
      delivered = atEnd ? count : endOfWholeCharacters();
      if (delivered > start) {
        listener.onOutput(channel, Arrays.copyOfRange(buf, start, delivered));
      }
    }

    // The leading ones of a UTF-8 byte: none in ASCII, one in a continuation, else the length.
    private int endOfWholeCharacters() {
      for (int at = count - 1; at >= Math.max(delivered, count - 3); at--) {
        int ones = Integer.numberOfLeadingZeros(~(buf[at] << 24));
        if (ones != 1) {
          return ones <= 4 && ones > count - at ? at : count;
        }
      }
      return count;
    }
  }
}
