package dev.sandwall.firewall.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.linux.nft.Instruction;
import dev.sandwall.linux.nft.Nft;
import dev.sandwall.linux.nft.SetReader;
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
    List<Instruction> translation) {

  private static final int IFNAMSIZ = 16;
  private static final Set<String> REJECTS = Set.of("reject", "REJECT");
  private static final Set<String> NATS =
      Set.of("tproxy", "DNAT", "SNAT", "MASQUERADE", "REDIRECT", "NETMAP", "TPROXY");

  /** A set whose keys hold an interface's name at an offset. */
  record SetUse(String set, int offset) {}

  static RuleFacts of(String chain, long handle, List<Instruction> instructions) {
    Rule.Kind kind = Rule.Kind.OTHER;
    boolean switchesTrace = false;
    var interfaces = new ArrayList<String>(0);
    var sets = new ArrayList<SetUse>(0);
    String target = null;
    // The registers that hold a name which nothing has compared yet.
    var nameRegisters = new ArrayList<Integer>(0);
    Instruction previous = null;
    for (Instruction instruction : instructions) {
      switch (instruction) {
        case Instruction.Load load when loadsName(load) -> nameRegisters.add(load.register());
        case Instruction.Within range -> {
          if (nameRegisters.contains(range.register())) {
            interfaces.add(name(range.first(), 0));
          }
          nameRegisters.clear();
        }
        case Instruction.Member lookup -> {
          nameRegisters.forEach(
              name -> sets.add(new SetUse(lookup.set(), name - lookup.register())));
          nameRegisters.clear();
        }
        case Instruction.Store store when store.target().equals("meta") -> {
          boolean turnsOn = previous instanceof Instruction.Immediate one && one.value()[0] != 0;
          switchesTrace |= store.key() == Nft.NFT_META_NFTRACE && !turnsOn;
        }
        case Instruction.Decide verdict -> target = verdict.chain();
        case Instruction.Translate _ -> kind = Rule.Kind.NAT;
        case Instruction.Extension xt when xt.target() -> kind = kindOf(xt.name(), kind);
        case Instruction.Plain(String name) -> kind = kindOf(name, kind);
        default -> {}
      }
      previous = instruction;
    }
    return new RuleFacts(
        chain,
        handle,
        kind,
        switchesTrace,
        interfaces,
        sets,
        target,
        kind == Rule.Kind.NAT ? instructions : List.of());
  }

  /** All the interfaces that it names, those in sets too. */
  List<String> allInterfaces(Function<String, List<SetReader.Element>> sets) {
    var names = new ArrayList<>(interfaces);
    for (SetUse use : interfaceSets) {
      for (SetReader.Element element : sets.apply(use.set)) {
        byte[] key = element.first();
        if (use.offset >= 0 && use.offset < key.length && key[use.offset] != 0) {
          names.add(name(key, use.offset));
        }
      }
    }
    return names;
  }

  /** The ports to which it may translate; of a range, the ends. An xt target's are in its text. */
  List<Integer> targetPorts(String text, Function<String, List<SetReader.Element>> sets) {
    var ports = new ArrayList<Integer>();
    for (Instruction instruction : translation) {
      switch (instruction) {
        case Instruction.Immediate constant -> addPort(constant.value(), ports);
        case Instruction.Member map when map.target() != Instruction.NO_REGISTER ->
            sets.apply(map.set()).forEach(element -> addPort(element.data(), ports));
        case Instruction.Extension xt when xt.target() ->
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
  private static void addPort(byte @Nullable [] value, List<Integer> ports) {
    if (value != null && (value.length == 2 || value.length == 8 || value.length == 20)) {
      ports.add(
          Short.toUnsignedInt(ByteBuffer.wrap(value).getShort(Math.max(0, value.length - 4))));
    }
  }

  private static boolean loadsName(Instruction.Load load) {
    return load.source().equals("meta")
        && (load.key() == Nft.NFT_META_IIFNAME || load.key() == Nft.NFT_META_OIFNAME);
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
