package dev.sandwall.linux.nft;

import dev.sandwall.linux.netlink.Attributes;
import dev.sandwall.linux.netlink.Message;
import dev.sandwall.linux.netlink.MessageWriter;
import dev.sandwall.linux.netlink.NetlinkSocket;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The operands of one instruction as the kernel lists them, by which rules can be compared where
 * {@link Instruction} leaves them out. For a named limit or quota they are the object's.
 */
public final class Operands {
  /** In place of an ICMP code, for a reject that answers with a TCP reset. */
  public static final int TCP_RESET = -1;

  // linux/netfilter/nf_tables.h
  private static final int NFT_MSG_GETOBJ = 0xa13;
  private static final int NFTA_OBJ_NAME = 2;
  private static final int NFTA_OBJ_TYPE = 3;
  private static final int NFTA_OBJ_DATA = 4;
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

  /** For each rule of a table, by its handle, one for each instruction. */
  public static Map<Long, List<Operands>> read(
      NetlinkSocket netfilterSocket, NftReader.Table table) {
    var objects = new HashMap<String, byte[]>();
    dump(
        netfilterSocket,
        NFT_MSG_GETOBJ,
        table,
        object ->
            objects.put(
                object.be32(NFTA_OBJ_TYPE) + " " + object.string(NFTA_OBJ_NAME),
                object.bytes(NFTA_OBJ_DATA)));
    var rules = new HashMap<Long, List<Operands>>();
    dump(
        netfilterSocket,
        Nft.NFT_MSG_GETRULE,
        table,
        rule ->
            rules.put(
                rule.be64(Nft.NFTA_RULE_HANDLE),
                rule.nested(Nft.NFTA_RULE_EXPRESSIONS).elements().stream()
                    .map(one -> of(one, objects))
                    .toList()));
    return rules;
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

  // Rules and objects both name their table in their first attribute.
  private static void dump(
      NetlinkSocket socket, int type, NftReader.Table table, Consumer<Attributes> each) {
    socket.request(
        "reading the ruleset",
        new MessageWriter()
            .netfilterMessage(type, MessageWriter.NLM_F_DUMP, table.family())
            .string(Nft.NFTA_RULE_TABLE, table.name()),
        message -> each.accept(message.attributes(Message.NETFILTER_HEADER)));
  }
}
