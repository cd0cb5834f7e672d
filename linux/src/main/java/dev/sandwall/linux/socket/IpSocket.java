package dev.sandwall.linux.socket;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An IPv4 or IPv6 socket. An address is its 4 or 16 bytes. */
public final class IpSocket implements AutoCloseable {
  // sys/socket.h, linux/in.h, linux/in6.h and linux/tcp.h
  public static final int AF_INET = 2;
  public static final int AF_INET6 = 10;
  private static final int SO_REUSEADDR = 2;
  private static final int SO_ERROR = 4;
  private static final int SO_BROADCAST = 6;

  private static final int SOL_IP = 0;
  private static final int SOL_TCP = 6;
  private static final int SOL_IPV6 = 41;
  private static final int IPV6_V6ONLY = 26;
  private static final int IPV6_DONTFRAG = 62;
  private static final int PMTUDISC_DONT = 0;
  private static final int PMTUDISC_DO = 2;
  private static final int TCP_NODELAY = 1;
  private static final int TCP_QUICKACK = 12;
  private static final int TCP_CONGESTION = 13;

  /** An option that the two families number differently. */
  private enum Option {
    TOS(1, 67),
    TTL(2, 16),
    MTU_DISCOVER(10, 23),
    RECVERR(11, 25),
    TRANSPARENT(19, 75),
    MULTICAST_TTL(33, 18),
    MULTICAST_LOOP(34, 19);

    private final int v4;
    private final int v6;

    Option(int v4, int v6) {
      this.v4 = v4;
      this.v6 = v6;
    }
  }

  final Socket socket;
  private final boolean v6;

  private IpSocket(Socket socket, boolean v6) {
    this.socket = socket;
    this.v6 = v6;
  }

  /** A TCP socket that waits for no timer: no Nagle, and no pacing. */
  public static IpSocket tcp(boolean v6) {
    IpSocket tcp = withPorts(v6, Socket.SOCK_STREAM);
    tcp.socket.setOption(SOL_TCP, TCP_NODELAY, 1);
    tcp.socket.setOption(SOL_TCP, TCP_CONGESTION, "reno".getBytes(US_ASCII));

    return tcp;
  }

  public static IpSocket udp(boolean v6) {
    return withPorts(v6, Socket.SOCK_DGRAM);
  }

  /** A socket for which the kernel writes the IP header and the caller all that follows. */
  public static IpSocket raw(boolean v6, int protocol) {
    var raw = new IpSocket(Socket.open(v6 ? AF_INET6 : AF_INET, Socket.SOCK_RAW, protocol), v6);
    raw.socket.setOption(Socket.SOL_SOCKET, SO_BROADCAST, 1);
    raw.set(Option.MULTICAST_LOOP, 0);
    return raw;
  }

  private static IpSocket withPorts(boolean v6, int type) {
    var opened = new IpSocket(Socket.open(v6 ? AF_INET6 : AF_INET, type, 0), v6);
    opened.socket.setOption(Socket.SOL_SOCKET, SO_REUSEADDR, 1);
    if (v6) {
      opened.socket.setOption(SOL_IPV6, IPV6_V6ONLY, 1);
    }
    return opened;
  }

  /** Lets it bind an address that is not this host's. */
  public void allowForeignSource() {
    set(Option.TRANSPARENT, 1);
  }

  /** Makes every ICMP error fail the next call, not only those that the kernel finds final. */
  public void reportIcmpErrors() {
    set(Option.RECVERR, 1);
  }

  public void setHeader(int ttl, int trafficClass, boolean dontFragment) {
    set(Option.TTL, ttl);
    set(Option.MULTICAST_TTL, ttl);
    set(Option.TOS, trafficClass);
    set(Option.MTU_DISCOVER, dontFragment ? PMTUDISC_DO : PMTUDISC_DONT);
    if (v6) {
      socket.setOption(SOL_IPV6, IPV6_DONTFRAG, dontFragment ? 1 : 0);
    }
  }

  /** Sends any delayed TCP acknowledgement now. */
  public void acknowledge() {
    socket.setOption(SOL_TCP, TCP_QUICKACK, 1);
  }

  /** The scope is the index of the interface that a link-local IPv6 address is on. */
  public void bind(byte[] address, int port, int scope) {
    socket.bind(sockaddr(address, port, scope));
  }

  public void connect(byte[] address, int port, int scope) {
    socket.connect(sockaddr(address, port, scope));
  }

  public void listen() {
    socket.listen();
  }

  public @Nullable IpSocket accept() {
    Socket accepted = socket.accept();
    return accepted == null ? null : new IpSocket(accepted, v6);
  }

  public int send(byte[] data) {
    return socket.send(data);
  }

  public void sendTo(byte[] data, byte[] address, int scope) {
    socket.sendTo(data, sockaddr(address, 0, scope));
  }

  /** Reads once; null if nothing waits. */
  public byte @Nullable [] receive() {
    Socket.Received received = socket.receive();
    return received == null ? null : received.data();
  }

  /** Takes the pending errno, or 0. */
  public int takeError() {
    return socket.getOption(Socket.SOL_SOCKET, SO_ERROR, Integer.BYTES).getInt();
  }

  /** Resets a stream, and frees its port at once. */
  @Override
  public void close() {
    // A process that another thread is starting holds a copy of every descriptor for a moment.
    socket.disconnect();
    socket.close();
  }

  private void set(Option option, int value) {
    socket.setOption(v6 ? SOL_IPV6 : SOL_IP, v6 ? option.v6 : option.v4, value);
  }

  private byte[] sockaddr(byte[] address, int port, int scope) {
    ByteBuffer struct = Socket.struct(v6 ? 28 : 16);
    struct.putShort((short) (v6 ? AF_INET6 : AF_INET)).put((byte) (port >> 8)).put((byte) port);
    return (v6 ? struct.putInt(0).put(address).putInt(scope) : struct.put(address)).array();
  }
}
