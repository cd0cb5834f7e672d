package dev.sandwall.firewall.rules;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.linux.BackgroundCloser;
import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.netlink.NetlinkSocket;
import dev.sandwall.linux.nft.LibNftables;
import dev.sandwall.linux.nft.NftReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Loads rules through each format's own tool, unedited, and keeps their sources. Loading and
 * reading must happen in the firewall's namespace.
 */
public final class RuleLoader implements AutoCloseable {
  private final NftReader kernel;
  private final RulesetReader reader;
  // Held as the daemon that made it would, so that a table with "flags owner" stays.
  private final List<Descriptor> sockets = new ArrayList<>();
  private int generation;

  public RuleLoader(NetlinkSocket netfilterSocket, Predicate<String> isOwnTable) {
    kernel = new NftReader(netfilterSocket);
    reader = new RulesetReader(kernel, isOwnTable);
  }

  /** Loads on top of what is there. After a failure, a part of a dump may have been loaded. */
  public Ruleset load(Rules rules) {
    return read(rules.format() == Rules.Format.NFT ? loadNft(rules) : DumpLoader.load(rules));
  }

  /** Whether anything, such as a program in the lab, has changed the rules since they were read. */
  public boolean isStale() {
    return kernel.generation() != generation;
  }

  public Ruleset reread() {
    return read(new Outline());
  }

  @Override
  public void close() {
    sockets.forEach(BackgroundCloser::close);
  }

  private Ruleset read(Outline outline) {
    generation = kernel.generation();
    return reader.read(outline);
  }

  private Outline loadNft(Rules rules) {
    Script script = NftIncludes.expand(rules);
    // First, because it refuses nesting at which the library would abort.
    Outline outline = NftOutliner.outline(script);
    LibNftables.Outcome outcome = LibNftables.run(script.text(), 0, sockets::add);
    if (!outcome.succeeded()) {
      throw new SandwallException(NftErrors.explain(outcome, script));
    }
    return outline;
  }
}
