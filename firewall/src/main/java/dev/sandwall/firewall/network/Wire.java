package dev.sandwall.firewall.network;

import dev.sandwall.firewall.net.Ethernet;
import dev.sandwall.firewall.net.Mac;
import dev.sandwall.linux.NetNamespace;
import dev.sandwall.linux.socket.PacketSocket;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The far end of one of the firewall's links, where frames are put in and seen to come out. */
public final class Wire implements AutoCloseable {
  private static final int BUFFER_BYTES = 4 << 20;

  private final NetNamespace namespace;
  private final int index;
  private final byte[] signalHeader;
  private final @Nullable Tunnels tunnels;
  private @Nullable PacketSocket socket;
  private boolean listening;

  /** Only the wire of a tunnel is given the tunnels, which must then carry what it sends. */
  Wire(NetNamespace namespace, int index, @Nullable Tunnels tunnels) {
    this.namespace = namespace;
    this.index = index;
    this.tunnels = tunnels;
    signalHeader =
        tunnels != null
            ? new byte[0]
            : Ethernet.header(new Mac(2L << 40), Mac.BROADCAST, null, Ethernet.EXPERIMENT);
  }

  public void send(int etherType, byte[] frame) {
    socket().send(etherType, frame);
    if (tunnels != null) {
      tunnels.carry();
    }
  }

  /** Sends a canary or a marker. */
  public void signal(byte[] payload) {
    byte[] frame = Arrays.copyOf(signalHeader, signalHeader.length + payload.length);
    System.arraycopy(payload, 0, frame, signalHeader.length, payload.length);
    send(Ethernet.EXPERIMENT, frame);
  }

  /** Keeps the frames that come from now on, and none from before. */
  public void listen() {
    if (listening) {
      drain(_ -> {});
    } else {
      socket().listen(BUFFER_BYTES);
      listening = true;
    }
  }

  /** Passes on the frames that the firewall has sent. */
  public void drain(Consumer<PacketSocket.Frame> frames) {
    for (var frame = socket().receive(); frame != null; frame = socket().receive()) {
      if (!frame.outgoing()) {
        frames.accept(frame);
      }
    }
  }

  /** The next use opens it again. */
  @Override
  public void close() {
    if (socket != null) {
      socket.close();
    }
    socket = null;
    listening = false;
  }

  private PacketSocket socket() {
    if (socket == null) {
      socket = namespace.call(() -> new PacketSocket(index));
    }
    return socket;
  }
}
