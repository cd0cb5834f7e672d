package dev.sandwall.firewall.analysis;

import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.analysis.probe.Responder;
import dev.sandwall.firewall.analysis.probe.Response;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Packet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One packet's way through a ruleset, and that of the packets which follow it.
 *
 * @param answer what its receiver would answer, if it passed and is a SYN or datagram
 * @param sequel what the sender would send next, if the answer passed
 * @param error what came back for a rejected packet, or for a datagram that nothing listens for
 */
public record Story(
    Site site,
    Observation packet,
    @Nullable Observation answer,
    @Nullable Observation sequel,
    @Nullable Response error) {
  public static Story of(Site site, List<Rules> rules, Packet packet) {
    Observation seen;
    Observation back = null;
    Observation onward = null;
    try (Lab lab = site.open(rules)) {
      seen = lab.send(packet);
      Packet answer = Traces.answer(packet, seen, site.topology());
      if (answer != null) {
        back = lab.send(answer);
        onward = back.verdict() == Verdict.ACCEPT ? lab.send(Traces.sequel(packet, seen)) : null;
      }
    }
    if (seen.verdict() == Verdict.ACCEPT && back == null) {
      // Only the receiver's own stack knows how to answer the rest.
      try (Lab lab = site.open(rules)) {
        return new Story(site, lab.send(packet.withAnswer()), null, null, null);
      }
    }
    boolean provokes =
        seen.verdict() == Verdict.REJECT
            || (back != null && seen.flow().protocol() == Protocols.UDP);
    try (var responder = new Responder(() -> site.open(rules), _ -> false)) {
      Response error = provokes ? responder.to(packet) : null;
      // An address that is only routed to has no stack.
      return new Story(
          site, seen, back, onward, error == null || error.path().isEmpty() ? null : error);
    }
  }
}
