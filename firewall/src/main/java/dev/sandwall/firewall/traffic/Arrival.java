package dev.sandwall.firewall.traffic;

import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Protocols;

/** Where a packet was seen to land, with its addresses and ports after NAT. */
public record Arrival(String host, Flow flow) {
  /** This arrival under its packet's true protocol, which a trace hides for an IPv6 fragment. */
  public Arrival withProtocol(int protocol) {
    boolean ported = Protocols.hasPorts(protocol);
    return new Arrival(
        host,
        new Flow(
            protocol,
            flow.source(),
            ported ? flow.sourcePort() : 0,
            flow.destination(),
            ported ? flow.destinationPort() : 0));
  }

  @Override
  public String toString() {
    return host + " as " + flow;
  }
}
