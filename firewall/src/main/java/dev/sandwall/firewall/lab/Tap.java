package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.network.Network;
import dev.sandwall.firewall.network.Segment;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.socket.PacketSocket;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Copies of the frames on one of the firewall's interfaces, with an account of those missed. */
final class Tap implements AutoCloseable {
  static final int BUFFER_BYTES = 64 << 20;

  private final PacketSocket socket;
  private long dropped;
  private boolean interrupted;

  /** The filter is a BPF program for the kernel; with none, every frame is copied. */
  Tap(Network network, Segment segment, byte @Nullable [] filter, int bufferBytes) {
    socket = network.firewall().namespace().call(() -> new PacketSocket(segment.port().index()));
    try {
      // Before it listens, so that no frame comes unfiltered.
      if (filter != null) {
        socket.attachFilter(filter);
      }
      socket.listen(bufferBytes);
    } catch (SyscallException e) {
      socket.close();
      throw e;
    }
  }

  void drain(Consumer<PacketSocket.Frame> frames) {
    while (true) {
      try {
        PacketSocket.Frame frame = socket.receive();
        if (frame == null) {
          return;
        }
        frames.accept(frame);
      } catch (SyscallException e) {
        if (e.errno() != Errno.ENETDOWN) {
          throw e;
        }
        interrupted = true;
      }
    }
  }

  /** Whether the interface went down at some time. */
  boolean wasInterrupted() {
    return interrupted;
  }

  /** How many frames the kernel had no room for. */
  long dropped() {
    dropped += socket.takeDropCount();
    return dropped;
  }

  @Override
  public void close() {
    socket.close();
  }
}
