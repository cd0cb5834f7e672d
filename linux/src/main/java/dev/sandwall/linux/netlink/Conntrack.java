package dev.sandwall.linux.netlink;

import java.util.function.Consumer;

/** Reads a namespace's tracked connections. Names from linux/netfilter/nfnetlink_conntrack.h. */
public final class Conntrack {
  private static final int IPCTNL_MSG_CT_GET = 0x101;
  private static final int IPCTNL_MSG_CT_DELETE = 0x102;
  private static final int IPCTNL_MSG_CT_GET_STATS = 0x105;
  private static final int CTA_STATS_GLOBAL_ENTRIES = 1;
  private static final int CTA_TUPLE_ORIG = 1;
  private static final int CTA_TUPLE_REPLY = 2;
  private static final int CTA_STATUS = 3;
  private static final int CTA_PROTOINFO = 4;
  private static final int CTA_MARK = 8;
  private static final int CTA_TUPLE_IP = 1;
  private static final int CTA_TUPLE_PROTO = 2;
  private static final int CTA_IP_V4_SRC = 1;
  private static final int CTA_IP_V6_SRC = 3;
  private static final int CTA_PROTO_NUM = 1;
  private static final int CTA_PROTO_SRC_PORT = 2;
  private static final int CTA_PROTO_DST_PORT = 3;
  private static final int CTA_PROTOINFO_TCP = 1;
  private static final int CTA_PROTOINFO_TCP_STATE = 1;
  private static final int IPS_SEEN_REPLY = 2;

  /** One direction of a connection. Ports are 0 where the protocol has none. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Tuple(
      int protocol, byte[] source, byte[] destination, int sourcePort, int destinationPort) {}

  /**
   * One tracked connection.
   *
   * @param tcpState a value of enum tcp_conntrack; 0 for other protocols
   */
  public record Entry(Tuple original, Tuple reply, boolean replied, int tcpState, int mark) {}

  private final NetlinkSocket socket;

  public Conntrack(NetlinkSocket netfilterSocket) {
    this.socket = netfilterSocket;
  }

  /** How many entries there are. Unlike a dump, this does not walk the machine's whole table. */
  public int count() {
    return socket
        .request("counting connections", request(IPCTNL_MSG_CT_GET_STATS, 0))
        .getFirst()
        .attributes(Message.NETFILTER_HEADER)
        .be32(CTA_STATS_GLOBAL_ENTRIES);
  }

  public void forEach(Consumer<Entry> entries) {
    if (count() > 0) {
      socket.request(
          "listing connections",
          request(IPCTNL_MSG_CT_GET, MessageWriter.NLM_F_DUMP),
          message -> entries.accept(entry(message.attributes(Message.NETFILTER_HEADER))));
    }
  }

  public void flush() {
    if (count() > 0) {
      socket.request("forgetting connections", request(IPCTNL_MSG_CT_DELETE, 0));
    }
  }

  private static MessageWriter request(int type, int flags) {
    return new MessageWriter().netfilterMessage(type, flags, 0);
  }

  private static Entry entry(Attributes entry) {
    boolean tcp = entry.has(CTA_PROTOINFO) && entry.nested(CTA_PROTOINFO).has(CTA_PROTOINFO_TCP);
    return new Entry(
        tuple(entry.nested(CTA_TUPLE_ORIG)),
        tuple(entry.nested(CTA_TUPLE_REPLY)),
        (entry.be32(CTA_STATUS) & IPS_SEEN_REPLY) != 0,
        tcp ? entry.nested(CTA_PROTOINFO).nested(CTA_PROTOINFO_TCP).u8(CTA_PROTOINFO_TCP_STATE) : 0,
        entry.has(CTA_MARK) ? entry.be32(CTA_MARK) : 0);
  }

  private static Tuple tuple(Attributes tuple) {
    Attributes addresses = tuple.nested(CTA_TUPLE_IP);
    Attributes protocol = tuple.nested(CTA_TUPLE_PROTO);
    int source = addresses.has(CTA_IP_V4_SRC) ? CTA_IP_V4_SRC : CTA_IP_V6_SRC;
    boolean ports = protocol.has(CTA_PROTO_SRC_PORT);
    return new Tuple(
        protocol.u8(CTA_PROTO_NUM),
        addresses.bytes(source),
        addresses.bytes(source + 1),
        ports ? protocol.be16(CTA_PROTO_SRC_PORT) : 0,
        ports ? protocol.be16(CTA_PROTO_DST_PORT) : 0);
  }
}
