package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Headers;
import dev.sandwall.firewall.network.Network;
import dev.sandwall.firewall.network.Segment;
import dev.sandwall.firewall.oracle.Journey;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.netlink.Routing;

/** Names the likely reason why the kernel discarded a packet. The verdict never rests on it. */
final class Losses {
  private Losses() {}

  static String explain(Journey journey, Network network) {
    TraceEvent.Matched queued = journey.takenBy();
    if (queued != null) {
      return "a rule handed it to a program or to the kernel, and it did not return: "
          + queued.rule();
    }
    Journey.LastSeen last = journey.lastSeen();
    Flow flow = last.headers().flow();
    return switch (last.stage()) {
      case BEFORE_ROUTING -> "it was discarded before routing, as malformed or by conntrack";
      case AT_ROUTING -> atRouting(last, network);
      case AFTER_ROUTING ->
          "it could not be rerouted or translated on its way to " + flow.destination();
      case BEFORE_THE_WIRE ->
          "it was routed out of %s, where no neighbour answered for %s or it did not fit"
              .formatted(network.interfaceName(last.outputIndex()), flow.destination());
    };
  }

  /** Why the sender's own kernel would not send. */
  static String explain(int errno, Flow flow) {
    return switch (errno) {
      case Errno.ENETUNREACH, Errno.EHOSTUNREACH ->
          "the sender has no route to " + flow.destination();
      case Errno.EMSGSIZE -> "it exceeds the MTU, and may not be fragmented";
      case Errno.ENETDOWN, Errno.ENOBUFS -> "the sender's link is down";
      default -> "the sender's kernel refused it: " + Errno.describe(errno);
    };
  }

  private static String atRouting(Journey.LastSeen last, Network network) {
    Headers headers = last.headers();
    Flow flow = headers.flow();
    Routing routing = network.firewall().routing();
    Routing.Decision route =
        routing.routeInput(
            last.inputIndex(), flow.source().bytes(), flow.destination().bytes(), last.mark());
    String from = network.interfaceName(last.inputIndex());
    if (flow.destination().isMulticast()) {
      return "the firewall has not joined the group " + flow.destination();
    }
    if (route.errno() == Errno.EXDEV) {
      return "rp_filter: the route back to " + flow.source() + " does not lead through " + from;
    }
    if (route.errno() == Errno.EINVAL) {
      return "a martian address, or rp_filter: " + flow.source() + " cannot come in by " + from;
    }
    if (route.local()) {
      return "it failed a check of the kernel's, or its fragments were never whole";
    }
    String forwarding = flow.v6() ? "ipv6/conf/all/forwarding" : "ipv4/conf/all/forwarding";
    if (network.firewall().namespace().readSysctl(forwarding).equals("0")) {
      return flow.destination() + " is not the firewall's address, and it does not forward";
    }
    if (route.errno() != 0) {
      return "the firewall has no route to " + flow.destination();
    }
    if (headers.ttl() <= 1) {
      return "its TTL ran out";
    }
    for (Segment segment : network.segments()) {
      int mtu = segment.port().link().mtu();
      if (segment.port().index() == route.interfaceIndex()
          && headers.length() + (flow.v6() ? 40 : 20) > mtu) {
        return "it exceeds the MTU of "
            + segment.port().name()
            + ", "
            + mtu
            + ", and may not be fragmented";
      }
    }
    return "the kernel does not forward from " + flow.source() + " to " + flow.destination();
  }
}
