package dev.sandwall.firewall.oracle;

import static dev.sandwall.linux.nft.Nft.*;

import dev.sandwall.firewall.net.Ethernet;
import dev.sandwall.firewall.rules.Chain;
import dev.sandwall.firewall.rules.Hook;
import dev.sandwall.firewall.rules.Ruleset;
import dev.sandwall.linux.netlink.NetlinkSocket;
import dev.sandwall.linux.nft.NftBatch;
import java.util.HexFormat;
import java.util.List;

/**
 * Our own tables in the firewall, which turn tracing on and sight a packet after its last hook.
 * They use no conntrack, NAT or mark, since each would change what the user's rules do.
 */
public final class Probes {
  private static final String ENTRIES = "sandwall-entries";
  private static final String EXITS = "sandwall-exits";

  // A listener report, behind its hop-by-hop header, and the end of its first group's address.
  private static final byte MLD_REPORT = (byte) 143;
  private static final int MLD_TYPE_OFFSET = 48;
  private static final int MLD_GROUP_OFFSET = 62;
  private static final List<String> KERNEL_GROUPS =
      List.of("00000000000000000001ff", "0000000000000000000000000002");

  private final NetlinkSocket socket;
  private final List<String> devices;
  private boolean tracesArp;
  private boolean absorbing = true;

  /** Installs them. The tables belong to the socket. */
  Probes(NetlinkSocket socket, List<String> devices) {
    this.socket = socket;
    this.devices = devices;
    var batch = new NftBatch();
    // Of chains at one priority the newest runs first, so exits must be older than the user's.
    batch.ownedTable(NFPROTO_INET, EXITS);
    exit(batch, Probe.PREROUTING_EXIT, NF_INET_PRE_ROUTING, List.of());
    exit(batch, Probe.POSTROUTING_EXIT, NF_INET_POST_ROUTING, List.of());
    exit(batch, Probe.INPUT_EXIT, NF_INET_LOCAL_IN, List.of());

    exit(batch.ownedTable(NFPROTO_NETDEV, EXITS), Probe.EGRESS_EXIT, NF_NETDEV_EGRESS, devices);
    entries(batch).commit(socket, "installing the trace tables");
  }

  public static boolean isOwnTable(String name) {
    return name.equals(ENTRIES) || name.equals(EXITS);
  }

  /** Keeps our entries ahead of the user's chains, whatever those are. */
  void adaptTo(Ruleset ruleset) {
    boolean overtaken = false;
    boolean filtersArp = false;
    for (Chain chain : ruleset.chains()) {
      Chain.Base base = chain.base();
      if (base != null) {
        overtaken |= base.priority() == Integer.MIN_VALUE;
        filtersArp |= chain.family().equals("arp") || base.hook() == Hook.EGRESS;
      }
    }
    if (overtaken || (filtersArp && !tracesArp)) {
      var batch = new NftBatch();
      batch.deleteTable(NFPROTO_INET, ENTRIES).deleteTable(NFPROTO_NETDEV, ENTRIES);
      if (tracesArp) {
        batch.deleteTable(NFPROTO_ARP, ENTRIES);
      }
      tracesArp |= filtersArp;
      entries(batch).commit(socket, "renewing the trace tables");
    }
  }

  /** Whether delivered packets end at our last chain, unanswered by the firewall's stack. */
  void absorb(boolean on) {
    if (on != absorbing) {
      new NftBatch()
          .ownedTable(NFPROTO_INET, EXITS)
          .flushChain(Probe.INPUT_EXIT.chain)
          .rule()
          .trace()
          .verdict(on ? NF_DROP : NF_ACCEPT)
          .commit(socket, "changing the trace tables");
      absorbing = on;
    }
  }

  private NftBatch entries(NftBatch batch) {
    batch
        .ownedTable(NFPROTO_NETDEV, ENTRIES)
        .chain(Probe.INGRESS_ENTRY.chain, NF_NETDEV_INGRESS, Integer.MIN_VALUE, devices)
        .rule()
        .matchMeta(NFT_META_PROTOCOL, (byte) (Ethernet.EXPERIMENT >> 8), (byte) Ethernet.EXPERIMENT)
        .trace()
        .verdict(NF_DROP);
    arm(dropChatter(batch));
    batch
        .ownedTable(NFPROTO_INET, ENTRIES)
        .chain(Probe.OUTPUT_ENTRY.chain, NF_INET_LOCAL_OUT, Integer.MIN_VALUE, List.of());
    arm(dropChatter(batch));
    if (tracesArp) {
      batch.ownedTable(NFPROTO_ARP, ENTRIES);
      arm(batch.chain(Probe.ARP_ENTRY.chain, NF_ARP_OUT, Integer.MIN_VALUE, List.of()));
    }
    return batch;
  }

  private static void arm(NftBatch batch) {
    batch.rule().trace().verdict(NF_ACCEPT);
  }

  // On a timer, the kernel announces the groups that its addresses and forwarding made it join.
  private static NftBatch dropChatter(NftBatch batch) {
    for (String group : KERNEL_GROUPS) {
      batch
          .rule()
          .matchNetworkHeader(0, (byte) 0x60)
          .matchNetworkHeader(6, (byte) 0)
          .matchNetworkHeader(MLD_TYPE_OFFSET, MLD_REPORT)
          .matchNetworkHeader(MLD_GROUP_OFFSET, HexFormat.of().parseHex(group))
          .verdict(NF_DROP);
    }
    return batch;
  }

  // An exit turns on again a trace that the user's rules turned off.
  private static void exit(NftBatch batch, Probe probe, int hook, List<String> devices) {
    batch.chain(probe.chain, hook, Integer.MAX_VALUE, devices);
    batch.rule().trace().verdict(probe == Probe.INPUT_EXIT ? NF_DROP : NF_ACCEPT);
  }
}
