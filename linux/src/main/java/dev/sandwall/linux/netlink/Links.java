package dev.sandwall.linux.netlink;

import static dev.sandwall.linux.netlink.MessageWriter.NLM_F_CREATE;
import static dev.sandwall.linux.netlink.MessageWriter.NLM_F_EXCL;

import dev.sandwall.linux.NetNamespace;
import java.time.Duration;

/** The interfaces of one network namespace: "ip link". Names from linux/if_link.h. */
public final class Links {
  public static final int LOOPBACK_INDEX = 1;

  private static final int RTM_NEWLINK = 16;
  private static final int RTM_GETLINK = 18;
  private static final int IFINFOMSG_SIZE = 16;
  private static final int IFF_UP = 1;
  private static final int IFF_RUNNING = 0x40;
  private static final int IFF_NOARP = 0x80;
  private static final int IFLA_ADDRESS = 1;
  private static final int IFLA_IFNAME = 3;
  private static final int IFLA_MTU = 4;
  private static final int IFLA_MASTER = 10;
  private static final int IFLA_OPERSTATE = 16;
  private static final int IFLA_LINKINFO = 18;
  private static final int IFLA_GROUP = 27;
  private static final int IFLA_NET_NS_FD = 28;
  private static final int IFLA_NUM_TX_QUEUES = 31;
  private static final int IFLA_NUM_RX_QUEUES = 32;
  private static final int IFLA_GSO_MAX_SEGS = 40;
  private static final int IFLA_INFO_KIND = 1;
  private static final int IFLA_INFO_DATA = 2;
  private static final int IFLA_BR_MCAST_SNOOPING = 23;
  private static final int IFLA_BR_FORWARD_DELAY = 1;
  private static final int VETH_INFO_PEER = 1;
  private static final int IF_OPER_UP = 6;

  /** One end of a veth pair. */
  @SuppressWarnings("ArrayRecordComponent")
  public record End(NetNamespace namespace, int index, String name, byte[] mac) {}

  private final NetlinkSocket socket;

  public Links(NetlinkSocket routeSocket) {
    this.socket = routeSocket;
  }

  /** Makes a pair, down, whose first end is in this namespace. */
  public void addVeth(End here, End peer, int mtu) {
    MessageWriter request = link(RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL, here.index(), 0, 0);
    describe(request, here, mtu).nest(IFLA_LINKINFO).string(IFLA_INFO_KIND, "veth");
    header(request.nest(IFLA_INFO_DATA).nest(VETH_INFO_PEER), peer.index(), 0, 0);
    describe(request, peer, mtu).u32(IFLA_NET_NS_FD, peer.namespace().descriptorNumber());
    socket.request("adding interface " + here.name(), request.end().end().end());
  }

  /** Makes a bridge, up, that floods multicast and forwards at once, as a plain switch does. */
  public void addBridge(int index, String name) {
    socket.request(
        "adding a bridge",
        link(RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL, index, IFF_UP, IFF_UP)
            .string(IFLA_IFNAME, name)
            .nest(IFLA_LINKINFO)
            .string(IFLA_INFO_KIND, "bridge")
            .nest(IFLA_INFO_DATA)
            .u32(IFLA_BR_FORWARD_DELAY, 0)
            .bytes(IFLA_BR_MCAST_SNOOPING, new byte[] {0})
            .end()
            .end());
  }

  public int indexOf(String name) {
    MessageWriter request = link(RTM_GETLINK, 0, 0, 0, 0).string(IFLA_IFNAME, name);
    return socket.request("finding interface " + name, request).getFirst().u32(4);
  }

  public void setUp(int index, boolean up) {
    change(link(RTM_NEWLINK, 0, index, up ? IFF_UP : 0, IFF_UP));
  }

  /** Turns ARP and neighbour discovery on or off. A change empties the neighbour table. */
  public void setDiscovery(int index, boolean on) {
    change(link(RTM_NEWLINK, 0, index, on ? 0 : IFF_NOARP, IFF_NOARP));
  }

  public void setMtu(int index, int mtu) {
    change(link(RTM_NEWLINK, 0, index, 0, 0).u32(IFLA_MTU, mtu));
  }

  public void setGroup(int index, int group) {
    change(link(RTM_NEWLINK, 0, index, 0, 0).u32(IFLA_GROUP, group));
  }

  public void setBridge(int index, int bridgeIndex) {
    change(link(RTM_NEWLINK, 0, index, 0, 0).u32(IFLA_MASTER, bridgeIndex));
  }

  /**
   * Waits until a veth end whose peer is up can send. The kernel notices a carrier on a worker
   * thread; since Linux 6.8 asking about the link does that work at once.
   */
  public boolean awaitRunning(int index, Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    do {
      Message link = socket.request("reading a link", link(RTM_GETLINK, 0, index, 0, 0)).getFirst();
      if ((link.u32(8) & IFF_RUNNING) != 0
          && link.attributes(IFINFOMSG_SIZE).u8(IFLA_OPERSTATE) == IF_OPER_UP) {
        // The worker holds the routing lock until it is done, and so does any change.
        setUp(index, true);
        return true;
      }
    } while (System.nanoTime() - deadline < 0);
    return false;
  }

  private void change(MessageWriter request) {
    socket.request("changing an interface", request);
  }

  private static MessageWriter describe(MessageWriter request, End end, int mtu) {
    return request
        .string(IFLA_IFNAME, end.name())
        .bytes(IFLA_ADDRESS, end.mac())
        .u32(IFLA_MTU, mtu)
        .u32(IFLA_NUM_TX_QUEUES, 1)
        .u32(IFLA_NUM_RX_QUEUES, 1)
        // Otherwise TCP would send segments of 64 KiB, which no wire carries.
        .u32(IFLA_GSO_MAX_SEGS, 1);
  }

  private static MessageWriter link(int type, int requestFlags, int index, int flags, int mask) {
    return header(new MessageWriter().message(type, requestFlags), index, flags, mask);
  }

  private static MessageWriter header(MessageWriter request, int index, int flags, int mask) {
    return request.raw32(0).raw32(index).raw32(flags).raw32(mask);
  }
}
