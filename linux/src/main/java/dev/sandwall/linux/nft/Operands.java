package dev.sandwall.linux.nft;

import dev.sandwall.linux.netlink.Attributes;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * The operands of one instruction as the kernel lists them, by which rules can be compared where
 * {@link Instruction} leaves them out. For a named limit or quota they are the object's.
 */
public final class Operands {
  /** In place of an ICMP code, for a reject that answers with a TCP reset. */
  public static final int TCP_RESET = -1;

  // linux/netfilter/nf_tables.h
  private static final int NFTA_OBJREF_IMM_TYPE = 1;
  private static final int NFTA_OBJREF_IMM_NAME = 2;
  private static final int NFTA_REJECT_TYPE = 1;
  private static final int NFTA_REJECT_ICMP_CODE = 2;
  private static final int NFT_REJECT_ICMP_UNREACH = 0;
  private static final int NFT_REJECT_TCP_RST = 1;
  private static final int NFTA_TARGET_INFO = 3;

  // The codes for enum nft_reject_inet_code, enum ipt_reject_with and enum ip6t_reject_with.
  private static final int[] ICMPX_V4 = {0, 3, 1, 13};
  private static final int[] ICMPX_V6 = {0, 4, 3, 1};
  private static final int[] IPTABLES_V4 = {0, 1, 2, 3, 3, 9, 10, TCP_RESET, 13};
  private static final int[] IPTABLES_V6 = {0, 1, 2, 3, 4, 4, TCP_RESET, 5, 6};

  private final String name;
  private final byte[] data;

  private Operands(String name, byte[] data) {
    this.name = name;
    this.data = data;
  }

  /** One for each of the rule's instructions, given its table's {@link NftReader#objects}. */
  public static List<Operands> of(NftReader.Rule rule, Map<String, byte[]> objects) {
    return rule.expressions().stream().map(one -> of(one, objects)).toList();
  }

  /** Of a reject, or iptables' REJECT: the code of its "destination unreachable". */
  public int rejectCode(boolean v6) {
    var reject = new Attributes(data, 0, data.length);
    if (name.equals("target")) {
      return (v6 ? IPTABLES_V6 : IPTABLES_V4)[reject.u32(NFTA_TARGET_INFO)];
    }
    return switch (reject.be32(NFTA_REJECT_TYPE)) {
      case NFT_REJECT_TCP_RST -> TCP_RESET;
      case NFT_REJECT_ICMP_UNREACH -> reject.u8(NFTA_REJECT_ICMP_CODE);
      default -> (v6 ? ICMPX_V6 : ICMPX_V4)[reject.u8(NFTA_REJECT_ICMP_CODE)];
    };
  }

  /** The same for instructions that are the same. */
  @Override
  public String toString() {
    return name + " " + HexFormat.of().formatHex(data);
  }

  private static Operands of(Attributes expression, Map<String, byte[]> objects) {
    String name = expression.string(Nft.NFTA_EXPR_NAME);
    byte[] data =
        expression.has(Nft.NFTA_EXPR_DATA) ? expression.bytes(Nft.NFTA_EXPR_DATA) : new byte[0];
    if (name.equals("objref") && expression.nested(Nft.NFTA_EXPR_DATA).has(NFTA_OBJREF_IMM_NAME)) {
      Attributes reference = expression.nested(Nft.NFTA_EXPR_DATA);
      data =
          objects.getOrDefault(
              reference.be32(NFTA_OBJREF_IMM_TYPE) + " " + reference.string(NFTA_OBJREF_IMM_NAME),
              data);
    }
    return new Operands(name, data);
  }
}
