package dev.sandwall.linux.netlink;

import static dev.sandwall.linux.netlink.MessageWriter.NLM_F_CREATE;
import static dev.sandwall.linux.netlink.MessageWriter.NLM_F_REPLACE;

import dev.sandwall.linux.Errno;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.socket.IpSocket;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The addresses, routes and neighbours of one network namespace. An address is its 4 or 16 bytes.
 * Names from linux/rtnetlink.h, if_addr.h and neighbour.h.
 */
public final class Routing {
  public static final int MAIN_TABLE = 254;

  private static final int RTM_NEWADDR = 20;
  private static final int RTM_NEWROUTE = 24;
  private static final int RTM_GETROUTE = 26;
  private static final int RTM_NEWNEIGH = 28;
  private static final int IFA_LOCAL = 2;
  private static final int IFA_BROADCAST = 4;
  private static final int IFA_F_NODAD = 2;
  private static final int RTMSG_SIZE = 12;
  private static final int RTA_DST = 1;
  private static final int RTA_SRC = 2;
  private static final int RTA_IIF = 3;
  private static final int RTA_OIF = 4;
  private static final int RTA_GATEWAY = 5;
  private static final int RTA_PRIORITY = 6;

  private static final int RTA_TABLE = 15;
  private static final int RTA_MARK = 16;
  private static final int RTPROT_STATIC = 4;
  private static final int RT_SCOPE_LINK = 253;
  private static final int RTN_UNICAST = 1;
  private static final int RTN_LOCAL = 2;
  private static final int NDA_DST = 1;
  private static final int NDA_LLADDR = 2;
  private static final int NUD_PERMANENT = 0x80;

  /**
   * The kernel's answer to "ip route get".
   *
   * @param errno why there is no route, or 0
   */
  public record Decision(int errno, boolean local, int interfaceIndex) {}

  private final NetlinkSocket socket;

  public Routing(NetlinkSocket routeSocket) {
    this.socket = routeSocket;
  }

  public void addAddress(int index, byte[] address, int prefixLength) {
    MessageWriter request =
        new MessageWriter()
            .message(RTM_NEWADDR, NLM_F_CREATE | NLM_F_REPLACE)
            .raw8(family(address))
            .raw8(prefixLength)
            .raw8(IFA_F_NODAD)
            .raw8(0)
            .raw32(index)
            .bytes(IFA_LOCAL, address);
    if (address.length == 4 && prefixLength < 31) {
      byte[] broadcast = address.clone();
      for (int bit = prefixLength; bit < 32; bit++) {
        broadcast[bit / 8] |= (byte) (0x80 >> (bit % 8));
      }
      request.bytes(IFA_BROADCAST, broadcast);
    }
    socket.request("adding an address", request);
  }

  /** Waits until a new IPv6 address takes packets: a kernel worker adds its local route. */
  @SuppressWarnings("ThreadPriorityCheck") // That worker waits for this very processor.
  public boolean awaitLocal(int index, byte[] address, Duration limit) {
    long deadline = System.nanoTime() + limit.toNanos();
    while (!decide(lookUp(address, null).u32(RTA_IIF, index)).local()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      Thread.yield();
    }
    return true;
  }

  /** Adds or replaces a route. An interface index of 0 leaves the choice to the gateway. */
  public void addRoute(
      byte[] network,
      int prefixLength,
      byte @Nullable [] gateway,
      int index,
      int table,
      int metric) {
    MessageWriter request =
        new MessageWriter()
            .message(RTM_NEWROUTE, NLM_F_CREATE | NLM_F_REPLACE)
            .raw8(family(network))
            .raw8(prefixLength)
            .raw16(0)
            .raw8(0)
            .raw8(RTPROT_STATIC)
            .raw8(gateway == null ? RT_SCOPE_LINK : 0)
            .raw8(RTN_UNICAST)
            .raw32(0)
            .bytes(RTA_DST, network)
            .u32(RTA_PRIORITY, metric)
            .u32(RTA_TABLE, table);
    if (gateway != null) {
      request.bytes(RTA_GATEWAY, gateway);
    }
    if (index != 0) {
      request.u32(RTA_OIF, index);
    }
    socket.request("adding a route", request);
  }

  public void addPermanentNeighbour(int index, byte[] address, byte[] mac) {
    socket.request(
        "adding a neighbour",
        new MessageWriter()
            .message(RTM_NEWNEIGH, NLM_F_CREATE | NLM_F_REPLACE)
            .raw32(family(address))
            .raw32(index)
            .raw32(NUD_PERMANENT)
            .bytes(NDA_DST, address)
            .bytes(NDA_LLADDR, mac));
  }

  /** How this host would route a packet that came in by an interface. */
  public Decision routeInput(int index, byte[] source, byte[] destination, int mark) {
    return decide(lookUp(destination, source).u32(RTA_IIF, index).u32(RTA_MARK, mark));
  }

  private static MessageWriter lookUp(byte[] destination, byte @Nullable [] source) {
    MessageWriter request =
        new MessageWriter()
            .message(RTM_GETROUTE, 0)
            .raw8(family(destination))
            .raw8(destination.length * 8)
            .raw16(source == null ? 0 : source.length * 8)
            .raw32(0)
            .raw32(0)
            .bytes(RTA_DST, destination);
    return source == null ? request : request.bytes(RTA_SRC, source);
  }

  private Decision decide(MessageWriter request) {
    try {
      Message route = socket.request("looking up a route", request).getFirst();
      Attributes attributes = route.attributes(RTMSG_SIZE);
      return new Decision(
          0, route.u8(7) == RTN_LOCAL, attributes.has(RTA_OIF) ? attributes.u32(RTA_OIF) : 0);
    } catch (SyscallException e) {
      if (e.errno() == Errno.EBADF) {
        throw e;
      }
      return new Decision(e.errno(), false, 0);
    }
  }

  private static int family(byte[] address) {
    return address.length == 4 ? IpSocket.AF_INET : IpSocket.AF_INET6;
  }
}
