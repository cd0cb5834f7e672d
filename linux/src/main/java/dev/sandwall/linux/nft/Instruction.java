package dev.sandwall.linux.nft;

import dev.sandwall.linux.netlink.Attributes;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One instruction of a rule with its operands. Attribute numbers are those of
 * linux/netfilter/nf_tables.h. A register is the offset of its first byte.
 */
@SuppressWarnings("ArrayRecordComponent")
public sealed interface Instruction {
  /** In place of a register that an instruction does not use. */
  int NO_REGISTER = -1;

  /** Loads bytes of the link (0), network (1) or transport (2) header. */
  record Payload(int base, int offset, int length, int register) implements Instruction {}

  /**
   * Loads a fact: of "meta", "ct", "fib" or another source.
   *
   * @param flags fib's flags, ct's direction or numgen's modulus
   */
  record Load(String source, int key, int flags, int register) implements Instruction {}

  /** Sets a fact of "meta" or "ct", or bytes of the "payload". */
  record Store(String target, int key, int register) implements Instruction {}

  record Immediate(int register, byte[] value) implements Instruction {}

  /** An NF_ or NFT_ verdict, with the chain of a jump or goto. */
  record Decide(int code, @Nullable String chain) implements Instruction {}

  /** Goes on if the register lies between the bounds or, if negated, outside them. */
  record Within(int register, byte[] first, byte[] last, boolean negated) implements Instruction {}

  /** target = source AND mask XOR xor. */
  record Bitwise(int source, int target, byte[] mask, byte[] xor) implements Instruction {}

  /** Reverses the bytes of each word of a size. */
  record Swap(int source, int target, int length, int size) implements Instruction {}

  /** Looks a key up. A map's data goes to the target, unless it is a verdict. */
  record Member(int register, String set, boolean negated, int target) implements Instruction {}

  /** Translates the destination or the source; with no address, to the interface's own. */
  record Translate(boolean destination, boolean own, int address, int port)
      implements Instruction {}

  /** A limit, quota or connection count, which if "over" matches only once it is spent. */
  record Meter(boolean over) implements Instruction {}

  /** Adds the packet to a set, and goes on unless the element's own meter is "over". */
  record Remember(boolean over) implements Instruction {}

  /** A match or target of iptables, with its C structure. */
  record Extension(boolean target, String name, int revision, byte[] info) implements Instruction {}

  /** Any other, by the kernel's name for it. */
  record Plain(String name) implements Instruction {}

  static Instruction decode(Attributes expression) {
    String name = expression.string(Nft.NFTA_EXPR_NAME);
    if (!expression.has(Nft.NFTA_EXPR_DATA)) {
      return name.equals("masq") ? translateToOwn(false, NO_REGISTER) : new Plain(name);
    }
    Attributes data = expression.nested(Nft.NFTA_EXPR_DATA);
    return switch (name) {
      case "payload" ->
          data.has(1)
              ? new Payload(data.be32(2), data.be32(3), data.be32(4), register(data, 1))
              : new Store(name, 0, register(data, 5));
      case "meta", "ct" ->
          data.has(1)
              ? new Load(name, data.be32(2), data.has(3) ? data.u8(3) : 0, register(data, 1))
              : new Store(name, data.be32(2), register(data, name.equals("ct") ? 4 : 3));
      case "fib" -> new Load(name, data.be32(2), data.be32(3), register(data, 1));
      case "numgen" -> new Load(name, number(data, 4), data.be32(2), register(data, 1));
      case "exthdr", "rt", "osf", "xfrm" ->
          data.has(1) ? new Load(name, 0, 0, register(data, 1)) : new Plain(name);
      case "hash", "socket", "tunnel" -> new Load(name, 0, 0, register(data, 2));
      case "immediate" ->
          data.nested(2).has(Nft.NFTA_DATA_VALUE)
              ? new Immediate(register(data, 1), value(data, 2))
              : verdict(data.nested(2));
      case "cmp" -> comparison(register(data, 1), data.be32(2), value(data, 3));
      case "range" ->
          new Within(register(data, 1), value(data, 3), value(data, 4), data.be32(2) != 0);
      case "bitwise" ->
          data.has(4)
              ? new Bitwise(register(data, 1), register(data, 2), value(data, 4), value(data, 5))
              : new Load("shift", 0, 0, register(data, 2));
      case "byteorder" ->
          new Swap(register(data, 1), register(data, 2), data.be32(4), data.be32(5));
      case "lookup" ->
          new Member(register(data, 2), data.string(1), isSet(data, 5), register(data, 3));
      case "nat" -> new Translate(data.be32(1) == 1, false, register(data, 3), register(data, 5));
      case "masq" -> translateToOwn(false, NO_REGISTER);
      case "redir" -> translateToOwn(true, register(data, 1));
      case "limit" -> new Meter(isSet(data, 5));
      case "quota", "connlimit" -> new Meter(isSet(data, 2));
      case "dynset" ->
          new Remember(data.has(7) && decode(data.nested(7)) instanceof Meter own && own.over());
      // Named quotas (2), limits (4) and connection counts (5) can stop a rule; other objects
      // cannot.
      case "objref" -> new Plain(Set.of(2, 4, 5).contains(number(data, 1)) ? "named limit" : name);
      case "match", "target" ->
          new Extension(name.equals("target"), data.string(1), data.be32(2), data.bytes(3));
      default -> new Plain(name);
    };
  }

  /** Reads an nft_data that holds a verdict. */
  static Decide verdict(Attributes data) {
    Attributes verdict = data.nested(Nft.NFTA_DATA_VERDICT);
    return new Decide(
        verdict.be32(Nft.NFTA_VERDICT_CODE),
        verdict.has(Nft.NFTA_VERDICT_CHAIN) ? verdict.string(Nft.NFTA_VERDICT_CHAIN) : null);
  }

  private static Translate translateToOwn(boolean destination, int port) {
    return new Translate(destination, true, NO_REGISTER, port);
  }

  // The operators of enum nft_cmp_ops: ==, !=, <, <=, >, >=.
  private static Within comparison(int register, int operator, byte[] value) {
    byte[] least = new byte[value.length];
    byte[] most = new byte[value.length];
    Arrays.fill(most, (byte) -1);
    return switch (operator) {
      case 0, 1 -> new Within(register, value, value, operator == 1);
      case 2, 5 -> new Within(register, value, most, operator == 2);
      default -> new Within(register, least, value, operator == 4);
    };
  }

  private static byte[] value(Attributes data, int type) {
    return data.nested(type).bytes(Nft.NFTA_DATA_VALUE);
  }

  private static int number(Attributes data, int type) {
    return data.has(type) ? data.be32(type) : 0;
  }

  // The flag that inverts is the lowest in each instruction that has one.
  private static boolean isSet(Attributes data, int flagsType) {
    return (number(data, flagsType) & 1) != 0;
  }

  // Register 0 holds the verdict, 1 to 4 are 16 bytes wide, and those from 8 on 4 bytes.
  private static int register(Attributes data, int type) {
    int register = number(data, type);
    return register == 0 ? NO_REGISTER : register < 8 ? (register - 1) * 16 : (register - 8) * 4;
  }
}
