package dev.sandwall.linux.nft;

import static dev.sandwall.linux.nft.Nft.*;

import dev.sandwall.linux.netlink.Attributes;

/**
 * One instruction of a rule, as far as we look into it. A register is given as the offset of its
 * first byte, whichever of the kernel's two numberings the rule used.
 */
@SuppressWarnings("ArrayRecordComponent")
public sealed interface Expression {
  /** Loads a fact about the packet, an NFT_META value, into a register. */
  record MetaLoad(int key, int register) implements Expression {}

  /** Sets a fact about the packet from a register. */
  record MetaStore(int key, int register) implements Expression {}

  record Constant(int register, byte[] value) implements Expression {}

  record Compare(int register, byte[] value) implements Expression {}

  record Lookup(int register, String set, boolean map) implements Expression {}

  /** A jump or goto. */
  record Jump(String chain) implements Expression {}

  /** A target of iptables, such as REJECT or DNAT. */
  record Target(String name) implements Expression {}

  /** Any other instruction, by the kernel's name for it. */
  record Other(String name) implements Expression {}

  static Expression decode(Attributes expression) {
    String name = expression.string(NFTA_EXPR_NAME);
    return switch (name) {
      case "meta" -> meta(expression.nested(NFTA_EXPR_DATA));
      case "immediate" -> immediate(expression.nested(NFTA_EXPR_DATA));
      case "cmp" -> {
        Attributes data = expression.nested(NFTA_EXPR_DATA);
        yield new Compare(
            offsetOf(data.be32(NFTA_CMP_SREG)), data.nested(NFTA_CMP_DATA).bytes(NFTA_DATA_VALUE));
      }
      case "lookup" -> {
        Attributes data = expression.nested(NFTA_EXPR_DATA);
        yield new Lookup(
            offsetOf(data.be32(NFTA_LOOKUP_SREG)),
            data.string(NFTA_LOOKUP_SET),
            data.has(NFTA_LOOKUP_DREG));
      }
      case "target" -> new Target(expression.nested(NFTA_EXPR_DATA).string(NFTA_TARGET_NAME));
      default -> new Other(name);
    };
  }

  private static Expression meta(Attributes data) {
    int key = data.be32(NFTA_META_KEY);
    return data.has(NFTA_META_DREG)
        ? new MetaLoad(key, offsetOf(data.be32(NFTA_META_DREG)))
        : new MetaStore(key, offsetOf(data.be32(NFTA_META_SREG)));
  }

  private static Expression immediate(Attributes data) {
    Attributes value = data.nested(NFTA_IMMEDIATE_DATA);
    if (value.has(NFTA_DATA_VALUE)) {
      return new Constant(offsetOf(data.be32(NFTA_IMMEDIATE_DREG)), value.bytes(NFTA_DATA_VALUE));
    }
    Attributes verdict = value.nested(NFTA_DATA_VERDICT);
    return verdict.has(NFTA_VERDICT_CHAIN)
        ? new Jump(verdict.string(NFTA_VERDICT_CHAIN))
        : new Other("verdict");
  }

  // Registers 1 to 4 are 16 bytes wide; those from 8 on are the same memory in steps of 4.
  private static int offsetOf(int register) {
    return register < 8 ? (register - 1) * 16 : (register - 8) * 4;
  }
}
