package dev.sandwall.linux.netlink;

import dev.sandwall.linux.BackgroundCloser;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.socket.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A conversation with the kernel, in the network namespace where it was opened. */
public final class NetlinkSocket implements AutoCloseable {
  // linux/netlink.h
  public static final int NETLINK_ROUTE = 0;
  public static final int NETLINK_NETFILTER = 12;
  private static final int AF_NETLINK = 16;
  private static final int SOL_NETLINK = 270;
  private static final int NETLINK_CAP_ACK = 10;
  private static final int NETLINK_EXT_ACK = 11;
  private static final int NLMSG_ERROR = 2;
  private static final int NLMSG_DONE = 3;
  private static final int NLMSGERR_SIZE = 20;
  private static final int NLMSGERR_ATTR_MSG = 1;

  private final Socket socket;
  private final int protocol;

  public NetlinkSocket(int protocol) {
    this.protocol = protocol;
    socket = Socket.open(AF_NETLINK, Socket.SOCK_RAW, protocol);
    socket.setOption(SOL_NETLINK, NETLINK_CAP_ACK, 1);
    socket.setOption(SOL_NETLINK, NETLINK_EXT_ACK, 1);
  }

  /** Joins a multicast group, numbered from 1. */
  public void subscribe(int group) {
    socket.bind(Socket.struct(12).putInt(AF_NETLINK).putInt(0).putInt(1 << (group - 1)).array());
  }

  public List<Message> request(String operation, MessageWriter request) {
    var replies = new ArrayList<Message>();
    request(operation, request, replies::add);
    return replies;
  }

  /**
   * Sends a request and passes on every reply. The kernel handles a request inside the send, and
   * continues a dump inside each read, so an empty queue means that all is said.
   *
   * @throws SyscallException for the first error among the replies
   */
  public void request(String operation, MessageWriter request, Consumer<Message> replies) {
    socket.send(request.toBytes());
    SyscallException failure = null;
    for (var received = socket.receive(); received != null; received = socket.receive()) {
      for (Message message : Message.split(received.data())) {
        if (message.type() != NLMSG_ERROR && message.type() != NLMSG_DONE) {
          replies.accept(message);
        } else if (message.u32(0) != 0 && failure == null) {
          failure = failure(operation, message);
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  public Socket socket() {
    return socket;
  }

  @Override
  public void close() {
    if (protocol == NETLINK_NETFILTER) {
      BackgroundCloser.close(socket.descriptor());
    } else {
      socket.close();
    }
  }

  private static SyscallException failure(String operation, Message message) {
    int errno = -message.u32(0);
    Attributes details = message.attributes(message.type() == NLMSG_ERROR ? NLMSGERR_SIZE : 4);
    return details.has(NLMSGERR_ATTR_MSG)
        ? new SyscallException(operation, errno, details.string(NLMSGERR_ATTR_MSG))
        : new SyscallException(operation, errno);
  }
}
