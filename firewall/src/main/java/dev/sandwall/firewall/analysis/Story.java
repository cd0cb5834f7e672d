package dev.sandwall.firewall.analysis;

import dev.sandwall.firewall.analysis.model.Traces;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Packet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One packet's way through a ruleset.
 *
 * @param answer the way back of what its receiver would answer, if it passed and has ports
 */
public record Story(Site site, Observation packet, @Nullable Observation answer) {
  public static Story of(Site site, List<Rules> rules, Packet packet) {
    try (Lab lab = site.open(rules)) {
      Observation seen = lab.send(packet);
      Packet answer = Traces.answer(packet, seen, site.topology());
      if (answer != null) {
        return new Story(site, seen, lab.send(answer));
      }
      if (seen.verdict() != Verdict.ACCEPT) {
        return new Story(site, seen, null);
      }
    }
    // Only the receiver's own stack knows how to answer the rest.
    try (Lab lab = site.open(rules)) {
      return new Story(site, lab.send(packet.withAnswer()), null);
    }
  }
}
