package dev.sandwall.ruby;

import dev.sandwall.linux.child.Pipe;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A script's standard input: callers queue bytes here, and the run's thread moves them on. */
final class Input extends OutputStream {
  private static final int MAX_WAITING_BYTES = 1 << 20;
  private static final int PIPE_CAPACITY = 1 << 16;

  private final Deque<byte[]> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private int headOffset;
  private boolean closed;
  private @Nullable Runnable wakeUp;

  Input(byte[] first) {
    if (first.length > 0) {
      waiting.add(first);
      waitingBytes = first.length;
    }
  }

  @Override
  public void write(int oneByte) throws IOException {
    write(new byte[] {(byte) oneByte}, 0, 1);
  }

  @Override
  public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    try {
      while (!closed && waitingBytes > MAX_WAITING_BYTES) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted while the script's input was full");
    }
    if (closed) {
      throw new IOException("the script's input is closed");
    }
    if (length > 0) {
      waiting.add(Arrays.copyOfRange(bytes, offset, offset + length));
      waitingBytes += length;
      announce();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    announce();
    notifyAll();
  }

  /** What to call, under this object's lock, when there is more for {@link #feed} to do. */
  synchronized void onChange(@Nullable Runnable wakeUp) {
    this.wakeUp = wakeUp;
  }

  /** Writes what fits without blocking, and the end of the file when due. True if more waits. */
  synchronized boolean feed(Pipe pipe) {
    for (byte[] head = waiting.peek(); head != null; head = waiting.peek()) {
      int end = headOffset + Math.min(head.length - headOffset, PIPE_CAPACITY);
      int written = pipe.offer(Arrays.copyOfRange(head, headOffset, end));
      if (written == 0) {
        return true;
      }
      if (written == Pipe.BROKEN) {
        abandon();
        break;
      }
      waitingBytes -= written;
      headOffset += written;
      if (headOffset == head.length) {
        waiting.remove();
        headOffset = 0;
      }
      notifyAll();
    }
    if (closed) {
      pipe.writer().close();
    }
    return false;
  }

  /** Whether a script that reads must wait for a caller. */
  synchronized boolean isOpenAndEmpty() {
    return !closed && waiting.isEmpty();
  }

  /** Nobody will read any more. */
  synchronized void abandon() {
    waiting.clear();
    wakeUp = null;
    close();
  }

  private void announce() {
    if (wakeUp != null) {
      wakeUp.run();
    }
  }
}
