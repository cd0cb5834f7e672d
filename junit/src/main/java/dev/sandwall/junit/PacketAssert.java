package dev.sandwall.junit;

import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.step.Expectation;
import dev.sandwall.firewall.step.ExpectedArrival;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Outcome;
import dev.sandwall.firewall.traffic.Reply;
import java.util.List;

/** Assertions on one forged packet. */
public final class PacketAssert extends VerdictAssert<PacketAssert, Observation> {
  PacketAssert(Observation packet) {
    super(packet, PacketAssert.class, List.of(new Outcome(packet, 1, Ports.NONE)));
  }

  public PacketAssert hasReply(Reply reply) {
    return meets(new Expectation.HasReply(reply));
  }

  /** It landed there, as seen after NAT. */
  public PacketAssert arrives(ExpectedArrival arrival) {
    return meets(new Expectation.Arrives(arrival));
  }
}
