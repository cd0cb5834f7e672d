package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.net.Segments;
import dev.sandwall.firewall.traffic.Arrival;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.socket.IpSocket;
import org.jspecify.annotations.Nullable;

/** The two sockets of a connection. The server echoes, and neither ever blocks. */
final class Conversation implements AutoCloseable {
  private static final int CHUNK = 1 << 16;

  /** Each direction may have to learn the path's MTU, and may try once in vain. */
  private static final int MOST_RESENDS = 4;

  /**
   * The server's socket.
   *
   * @param received bytes that came before it existed
   */
  record Server(IpSocket socket, int received) {}

  final Flow flow;
  private final IpSocket client;
  private final int identifier;
  private final int payloadSize;
  private final boolean stream;
  private @Nullable IpSocket server;
  @Nullable Arrival arrival;

  // Totals in bytes. A stream's carry over: what one exchange left undelivered is still owed.
  private long wanted;
  private long clientSent;
  private long serverReceived;
  private long serverSent;
  private long clientReceived;
  private long receivedBefore;
  private int resends;
  private int error;

  Conversation(Flow flow, IpSocket client, int identifier, int payloadSize) {
    this.flow = flow;
    this.client = client;
    this.identifier = identifier;
    this.payloadSize = payloadSize;
    this.stream = flow.protocol() == Protocols.TCP;
  }

  void beginExchange() {
    if (!stream) {
      wanted = clientSent = serverReceived = serverSent = clientReceived = 0;
      client.takeError();
    }
    wanted += payloadSize;
    receivedBefore = serverReceived;
    resends = 0;
    error = 0;
  }

  boolean needsServer() {
    return server == null && Protocols.hasPorts(flow.protocol());
  }

  void attach(Server accepted) {
    server = accepted.socket;
    serverReceived += accepted.received;
  }

  /** Moves what can move now, and says whether anything did. */
  boolean advance() {
    long before = clientSent + serverReceived + serverSent + clientReceived + resends;
    IpSocket answering = server;
    if (answering != null) {
      try {
        serverReceived += read(answering);
        serverSent += write(answering, serverReceived - serverSent);
      } catch (SyscallException e) {
        onServerError(e.errno());
      }
    }
    try {
      clientReceived += read(client);
      clientSent += write(client, wanted - clientSent);
    } catch (SyscallException e) {
      onClientError(e.errno());
    }
    // An ICMP error that comes while connect is still at work is only noted, not raised.
    if (stream && error == 0 && clientSent == 0) {
      error = client.takeError();
    }
    return before != clientSent + serverReceived + serverSent + clientReceived + resends;
  }

  boolean isComplete() {
    return clientReceived >= wanted;
  }

  boolean payloadArrived() {
    return serverReceived > receivedBefore;
  }

  /** Whether an earlier exchange left data behind that only a retransmission will move. */
  boolean awaitsRetransmission() {
    return stream && error == 0 && wanted - clientReceived > payloadSize;
  }

  /** Whether the client has seen its handshake succeed, and nothing has turned it away since. */
  boolean isEstablished() {
    return stream && error == 0 && clientSent > 0;
  }

  /** The errno with which the network turned the client away, or 0. */
  int error() {
    return error;
  }

  /** Closing resets a stream, so that nothing lingers to meet the rules later. */
  @Override
  public void close() {
    client.close();
    if (server != null) {
      server.close();
    }
  }

  // The client learns what it learns from the network; the server's view decides nothing.
  private void onServerError(int errno) {
    // After a router's "too big" the server, like a real one that is asked again, sends fragments.
    boolean again = errno == Errno.EMSGSIZE && !stream && resends < MOST_RESENDS;
    resends += again ? 1 : 0;
    serverSent = again ? 0 : serverReceived;
  }

  private void onClientError(int errno) {
    if (errno == Errno.EMSGSIZE && resends < MOST_RESENDS) {
      // The kernel now knows the path's MTU, and fragments the next try.
      resends++;
      clientSent = 0;
      return;
    }
    clientSent = wanted;
    // These two are the sender's own rules dropping the packet, which the trace shows.
    if (errno != Errno.EPERM && errno != Errno.ENOBUFS && error == 0) {
      error = errno;
    }
  }

  private long read(IpSocket socket) {
    long total = 0;
    for (byte[] data = socket.receive(); data != null && data.length > 0; data = socket.receive()) {
      total += Protocols.isIcmp(flow.protocol()) ? echoed(data) : data.length;
    }
    if (stream && total > 0) {
      socket.acknowledge();
    }
    return total;
  }

  private long write(IpSocket socket, long bytes) {
    if (bytes <= 0) {
      return 0;
    }
    byte[] payload = new byte[(int) Math.min(bytes, CHUNK)];
    if (!Protocols.isIcmp(flow.protocol())) {
      return socket.send(payload);
    }
    socket.send(Segments.icmp(flow, flow.v6() ? 128 : 8, 0, identifier, payload));
    return payload.length;
  }

  /**
   * The payload's size if this is the reply to our echo. An IPv4 raw socket keeps the IP header.
   */
  private int echoed(byte[] packet) {
    int at = flow.v6() ? 0 : (packet[0] & 0xf) * 4;
    boolean ours =
        packet.length >= at + 8
            && (packet[at] & 0xff) == (flow.v6() ? 129 : 0)
            && ((packet[at + 4] & 0xff) << 8 | (packet[at + 5] & 0xff)) == identifier;
    return ours ? packet.length - at - 8 : 0;
  }
}
