package dev.sandwall.firewall.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.linux.nft.Expression;
import dev.sandwall.linux.nft.Nft;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one rule's instructions tell.
 *
 * @param interfaces the names and wildcards that it compares with
 * @param target the chain that it jumps to
 * @param translation its instructions, kept only for a NAT rule
 */
record RuleFacts(
    String chain,
    long handle,
    Rule.Kind kind,
    boolean switchesTrace,
    List<String> interfaces,
    List<SetUse> interfaceSets,
    @Nullable String target,
    List<Expression> translation) {

  private static final int IFNAMSIZ = 16;
  private static final Set<String> REJECTS = Set.of("reject", "REJECT");
  private static final Set<String> NATS =
      Set.of(
          "nat",
          "masq",
          "redir",
          "tproxy",
          "DNAT",
          "SNAT",
          "MASQUERADE",
          "REDIRECT",
          "NETMAP",
          "TPROXY");

  /** A set whose keys hold an interface's name at an offset. */
  record SetUse(String set, int offset) {}

  static RuleFacts of(String chain, long handle, List<Expression> expressions) {
    Rule.Kind kind = Rule.Kind.OTHER;
    boolean switchesTrace = false;
    var interfaces = new ArrayList<String>(0);
    var sets = new ArrayList<SetUse>(0);
    String target = null;
    // The registers that hold a name which nothing has compared yet.
    var nameRegisters = new ArrayList<Integer>(0);
    Expression previous = null;
    for (Expression expression : expressions) {
      switch (expression) {
        case Expression.MetaLoad(int key, int register) -> {
          if (key == Nft.NFT_META_IIFNAME || key == Nft.NFT_META_OIFNAME) {
            nameRegisters.add(register);
          }
        }
        case Expression.Compare(int register, byte[] value) -> {
          if (nameRegisters.contains(register)) {
            interfaces.add(name(value, 0));
          }
          nameRegisters.clear();
        }
        case Expression.Lookup(int register, String set, boolean _) -> {
          nameRegisters.forEach(name -> sets.add(new SetUse(set, name - register)));
          nameRegisters.clear();
        }
        case Expression.MetaStore(int key, int _) -> {
          boolean turnsOn = previous instanceof Expression.Constant one && one.value()[0] != 0;
          switchesTrace |= key == Nft.NFT_META_NFTRACE && !turnsOn;
        }
        case Expression.Jump(String name) -> target = name;
        case Expression.Target(String name) -> kind = kindOf(name, kind);
        case Expression.Other(String name) -> kind = kindOf(name, kind);
        case Expression.Constant _ -> {}
      }
      previous = expression;
    }
    return new RuleFacts(
        chain,
        handle,
        kind,
        switchesTrace,
        interfaces,
        sets,
        target,
        kind == Rule.Kind.NAT ? expressions : List.of());
  }

  /** All the interfaces that it names, those in sets too. */
  List<String> allInterfaces(Function<String, List<byte[]>> setKeys) {
    var names = new ArrayList<>(interfaces);
    for (SetUse use : interfaceSets) {
      for (byte[] key : setKeys.apply(use.set)) {
        if (use.offset >= 0 && use.offset < key.length && key[use.offset] != 0) {
          names.add(name(key, use.offset));
        }
      }
    }
    return names;
  }

  /** The ports to which it may translate; of a range, the ends. An xt target's are in its text. */
  List<Integer> targetPorts(String text, Function<String, List<byte[]>> mapValues) {
    var ports = new ArrayList<Integer>();
    for (Expression expression : translation) {
      switch (expression) {
        case Expression.Constant constant -> addPort(constant.value(), ports);
        case Expression.Lookup lookup when lookup.map() ->
            mapValues.apply(lookup.set()).forEach(value -> addPort(value, ports));
        case Expression.Target _ ->
            Pattern.compile("(?:--to\\S* \\S*:|--to-ports? |--on-port )(\\d{1,5})(?![\\w.:\\]])")
                .matcher(text)
                .results()
                .forEach(port -> ports.add(Integer.parseInt(port.group(1))));
        default -> {}
      }
    }
    return ports;
  }

  // A port alone, or padded to a word behind an IPv4 or IPv6 address.
  private static void addPort(byte[] value, List<Integer> ports) {
    if (value.length == 2 || value.length == 8 || value.length == 20) {
      ports.add(
          Short.toUnsignedInt(ByteBuffer.wrap(value).getShort(Math.max(0, value.length - 4))));
    }
  }

  private static Rule.Kind kindOf(String instruction, Rule.Kind otherwise) {
    if (REJECTS.contains(instruction)) {
      return Rule.Kind.REJECT;
    }
    return NATS.contains(instruction) ? Rule.Kind.NAT : otherwise;
  }

  // A wildcard is compared without the NUL that ends a whole name.
  private static String name(byte[] bytes, int offset) {
    int limit = Math.min(bytes.length, offset + IFNAMSIZ);
    int end = offset;
    while (end < limit && bytes[end] != 0) {
      end++;
    }
    return new String(bytes, offset, end - offset, UTF_8) + (end == limit ? "*" : "");
  }
}
