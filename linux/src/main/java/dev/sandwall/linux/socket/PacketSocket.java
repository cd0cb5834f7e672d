package dev.sandwall.linux.socket;

import dev.sandwall.linux.BackgroundCloser;
import dev.sandwall.linux.Scratch;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Sends and captures whole frames on one interface. It captures nothing until it listens. */
public final class PacketSocket implements AutoCloseable {
  // linux/if_packet.h and linux/if_ether.h
  private static final int AF_PACKET = 17;
  private static final int SOL_PACKET = 263;
  private static final int PACKET_STATISTICS = 6;
  private static final int PACKET_QDISC_BYPASS = 20;

  private static final int PACKET_OUTGOING = 4;
  private static final int ETH_P_ALL = 3;
  private static final int SO_ATTACH_FILTER = 26;
  private static final int SOCK_FILTER_SIZE = 8;

  /** A captured frame, with its link header if the interface has one. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Frame(byte[] bytes, int etherType, boolean outgoing) {}

  private final Socket socket;
  private final int interfaceIndex;

  /** Opens it in the calling thread's network namespace. */
  public PacketSocket(int interfaceIndex) {
    this.socket = Socket.open(AF_PACKET, Socket.SOCK_RAW, 0);
    this.interfaceIndex = interfaceIndex;
    // A queueing discipline may discard a frame silently; without one, sending fails instead.
    socket.setOption(SOL_PACKET, PACKET_QDISC_BYPASS, 1);
  }

  public void send(int etherType, byte[] frame) {
    socket.sendTo(frame, address(etherType));
  }

  /** Captures from now on, into a buffer of up to this size. */
  public void listen(int bufferBytes) {
    socket.growReceiveBuffer(bufferBytes);
    socket.bind(address(ETH_P_ALL));
  }

  /** Lets only the frames through that a classic BPF program accepts. */
  public void attachFilter(byte[] instructions) {
    try (var scratch = new Scratch()) {
      byte[] program = new byte[16];
      Socket.struct(program)
          .putShort(0, (short) (instructions.length / SOCK_FILTER_SIZE))
          .putLong(8, scratch.bytes(instructions));
      socket.setOption(Socket.SOL_SOCKET, SO_ATTACH_FILTER, program);
    }
  }

  /** The next captured frame, or null. */
  public @Nullable Frame receive() {
    Socket.Received received = socket.receive();
    if (received == null) {
      return null;
    }
    int etherType = Short.toUnsignedInt(ByteBuffer.wrap(received.sender()).getShort(2));
    int type = received.sender()[10];
    return new Frame(received.data(), etherType, type == PACKET_OUTGOING);
  }

  /** How many frames found the buffer full since this was last asked. */
  public int takeDropCount() {
    return socket.getOption(SOL_PACKET, PACKET_STATISTICS, 8).getInt(4);
  }

  @Override
  public void close() {
    BackgroundCloser.close(socket.descriptor());
  }

  private byte[] address(int etherType) {
    return Socket.struct(20)
        .putShort((short) AF_PACKET)
        .put((byte) (etherType >> 8))
        .put((byte) etherType)
        .putInt(interfaceIndex)
        .array();
  }
}
