package dev.sandwall.firewall.traffic;

import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.linux.netlink.Conntrack;
import java.util.List;

/**
 * An entry of the firewall's conntrack table.
 *
 * @param reply the answers that it expects, which show any NAT
 * @param state TCP's, as conntrack(8) names it; for other protocols, REPLIED or UNREPLIED
 */
public record TrackedConnection(Flow original, Flow reply, String state, int mark) {
  private static final List<String> TCP_STATES =
      List.of(
          "NONE",
          "SYN_SENT",
          "SYN_RECV",
          "ESTABLISHED",
          "FIN_WAIT",
          "CLOSE_WAIT",
          "LAST_ACK",
          "TIME_WAIT",
          "CLOSE",
          "SYN_SENT2");

  public static TrackedConnection of(Conntrack.Entry entry) {
    String state = entry.replied() ? "REPLIED" : "UNREPLIED";
    if (entry.tcpState() > 0 && entry.tcpState() < TCP_STATES.size()) {
      state = TCP_STATES.get(entry.tcpState());
    }
    return new TrackedConnection(flow(entry.original()), flow(entry.reply()), state, entry.mark());
  }

  private static Flow flow(Conntrack.Tuple tuple) {
    return new Flow(
        tuple.protocol(),
        Ip.of(tuple.source()),
        tuple.sourcePort(),
        Ip.of(tuple.destination()),
        tuple.destinationPort());
  }
}
