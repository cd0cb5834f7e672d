package dev.sandwall.firewall.analysis.site;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.firewall.analysis.model.Bytecode;
import dev.sandwall.firewall.analysis.model.IpSetMatch;
import dev.sandwall.firewall.analysis.space.Ranges;
import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ethernet;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.rules.Hook;
import dev.sandwall.linux.netlink.IpSets;
import dev.sandwall.linux.nft.Instruction;
import dev.sandwall.linux.nft.Nft;
import dev.sandwall.linux.nft.SetReader;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What rules tell of the network that they were written for. */
final class Mentions {
  // enum nft_meta_keys
  private static final int META_IIF = 4;
  private static final int META_OIF = 5;
  private static final int META_NFPROTO = 15;
  private static final int META_IIFGROUP = 21;
  private static final int META_OIFGROUP = 22;

  private enum Kind {
    FAMILY,
    IN_INDEX,
    OUT_INDEX,
    IN_NAME,
    OUT_NAME,
    GROUP,
    SOURCE,
    DESTINATION;

    static @Nullable Kind ofMeta(int key) {
      return switch (key) {
        case Nft.NFT_META_PROTOCOL, META_NFPROTO -> FAMILY;
        case META_IIF -> IN_INDEX;
        case META_OIF -> OUT_INDEX;
        case Nft.NFT_META_IIFNAME -> IN_NAME;
        case Nft.NFT_META_OIFNAME -> OUT_NAME;
        case META_IIFGROUP, META_OIFGROUP -> GROUP;
        default -> null;
      };
    }
  }

  /** Addresses that a rule names, and the interfaces (or patterns) that it has matched by then. */
  record Mention(Cidr prefix, Hook hook, @Nullable String in, @Nullable String out) {}

  private record Slot(Kind kind, int register, int length) {}

  private record Context(String chain, Hook hook, @Nullable String in, @Nullable String out) {}

  final List<Mention> sources = new ArrayList<>();
  final List<Mention> destinations = new ArrayList<>();
  final List<Cidr> natTargets = new ArrayList<>();
  final SortedSet<String> masqueraded = new TreeSet<>();
  final SortedSet<String> interfaces = new TreeSet<>();
  final SortedSet<Integer> groups = new TreeSet<>();
  boolean routes;

  void add(Bytecode code) {
    for (Bytecode.Table table : code.tables()) {
      var visited = new HashSet<Context>();
      for (Bytecode.Entry entry : table.entries()) {
        routes |= entry.base().hook() == Hook.FORWARD;
        visit(code, table, new Context(entry.chain(), entry.base().hook(), null, null), visited);
      }
    }
  }

  private void visit(Bytecode code, Bytecode.Table table, Context context, Set<Context> visited) {
    if (visited.add(context)) {
      for (Bytecode.Line line : table.chain(context.chain)) {
        var scan = new Scan(code, table, context);
        line.instructions().forEach(scan::read);
        scan.finish();
        scan.targets.forEach(target -> visit(code, table, target, visited));
      }
    }
  }

  /** One rule, read from left to right. */
  private final class Scan {
    private final Bytecode code;
    private final Bytecode.Table table;
    private final Hook hook;
    private final List<Slot> slots = new ArrayList<>();
    private final List<Cidr> from = new ArrayList<>();
    private final List<Cidr> to = new ArrayList<>();
    private final List<Context> targets = new ArrayList<>();
    private final List<byte[]> values = new ArrayList<>();
    private @Nullable String in;
    private @Nullable String out;
    private @Nullable String notOut;
    private @Nullable Cidr notFrom;
    private int maskBits = Integer.MAX_VALUE;
    private boolean v6;
    private boolean drops;

    Scan(Bytecode code, Bytecode.Table table, Context context) {
      this.code = code;
      this.table = table;
      hook = context.hook;
      in = context.in;
      out = context.out;
      v6 = !table.sees(false);
    }

    void read(Instruction instruction) {
      switch (instruction) {
        case Instruction.Payload load when load.base() == 1 -> {
          addressSlot(Kind.SOURCE, load, v6 ? 8 : 12);
          addressSlot(Kind.DESTINATION, load, v6 ? 24 : 16);
        }
        case Instruction.Load load when load.source().equals("meta") -> {
          Kind kind = Kind.ofMeta(load.key());
          if (kind != null) {
            slots.add(new Slot(kind, load.register(), 16));
          }
        }
        case Instruction.Bitwise bitwise -> maskBits = BitSet.valueOf(bitwise.mask()).cardinality();
        case Instruction.Within test -> {
          compare(test.register(), test.first(), test.last(), test.negated());
          forgetLoads();
        }
        case Instruction.Member member -> lookUp(member);
        case Instruction.Extension match when IpSetMatch.isOne(match) ->
            lookUp(IpSetMatch.of(match, code.ipsets()));
        case Instruction.Extension match when match.name().equals("iprange") -> {
          noteRange(Kind.SOURCE, match.info(), 0, match.info()[64]);
          noteRange(Kind.DESTINATION, match.info(), 32, match.info()[64] >> 1);
        }
        case Instruction.Immediate immediate -> values.add(immediate.value());
        case Instruction.Decide verdict -> decide(verdict);
        case Instruction.Translate nat ->
            translate(nat.destination(), nat.own() ? List.of() : values);
        case Instruction.Extension target when target.name().matches("MASQUERADE|[SD]NAT") -> {
          int start = target.revision() == 0 && !v6 ? 8 : 4;
          translate(
              target.name().equals("DNAT"),
              List.of(Arrays.copyOfRange(target.info(), start, start + (v6 ? 16 : 4))));
        }
        default -> {}
      }
    }

    void finish() {

      to.forEach(prefix -> destinations.add(new Mention(prefix, hook, in, out)));
      if (!drops) {
        // "From here, leaving by any interface but this one" places the source behind that one.
        from.forEach(
            prefix -> sources.add(new Mention(prefix, hook, in != null ? in : notOut, out)));
      } else if (notFrom != null) {
        sources.add(new Mention(notFrom, hook, in, out));
      }
    }

    private void addressSlot(Kind kind, Instruction.Payload load, int offset) {
      int length = Math.min(v6 ? 16 : 4, load.offset() + load.length() - offset);
      if (load.offset() <= offset && length > 0) {
        slots.add(new Slot(kind, load.register() + offset - load.offset(), length));
      }
    }

    private void lookUp(Instruction.Member member) {
      for (SetReader.Element element : table.set(member.set()).all()) {
        String inBefore = in;
        String outBefore = out;
        compare(member.register(), element.first(), element.last(), member.negated());
        if (element.data() != null) {
          values.add(element.data());
        }
        Instruction.Decide verdict = element.verdict();
        if (verdict != null) {
          decide(verdict);
          in = inBefore;
          out = outBefore;
        }
      }
      forgetLoads();
    }

    private void lookUp(IpSetMatch match) {
      for (IpSets.Member member : match.members().stream().flatMap(List::stream).toList()) {
        for (int i = 0; i < Math.min(match.dimensions(), member.values().size()); i++) {
          switch (member.values().get(i)) {
            case IpSets.Network(byte[] address, int length) when address.length == (v6 ? 16 : 4) ->
                note(
                    match.isSource(i) ? Kind.SOURCE : Kind.DESTINATION,
                    address,
                    Ranges.Range.prefix(address, length).last(),
                    match.negated());
            case IpSets.Device(String pattern) -> interfaces.add(pattern);
            default -> {}
          }
        }
      }
    }

    /** Half of a struct xt_iprange_mtinfo, with its flags for being used (1) and inverted (16). */
    private void noteRange(Kind kind, byte[] info, int offset, int flags) {
      int length = v6 ? 16 : 4;
      if ((flags & 1) != 0) {
        note(
            kind,
            Arrays.copyOfRange(info, offset, offset + length),
            Arrays.copyOfRange(info, offset + 16, offset + 16 + length),
            (flags & 16) != 0);
      }
    }

    private void forgetLoads() {
      slots.clear();
      maskBits = Integer.MAX_VALUE;
    }

    private void decide(Instruction.Decide verdict) {
      drops = verdict.code() == Nft.NF_DROP;
      if (verdict.chain() != null) {
        targets.add(new Context(verdict.chain(), hook, in, out));
      }
    }

    private void translate(boolean destination, List<byte[]> addresses) {
      routes = true;
      if (!destination && out != null) {
        masqueraded.add(out);
      }
      for (byte[] value : destination ? addresses : List.<byte[]>of()) {
        if (value.length >= (v6 ? 16 : 4)) {
          natTargets.add(new Cidr(Ip.of(Arrays.copyOf(value, v6 ? 16 : 4)), v6 ? 128 : 32));
        }
      }
    }

    private void compare(int register, byte[] firstKey, byte[] lastKey, boolean negated) {
      for (Slot slot : slots) {
        int start = slot.register - register;
        if (start >= 0 && start < firstKey.length) {
          int end = Math.min(firstKey.length, start + slot.length);
          note(
              slot.kind,
              Arrays.copyOfRange(firstKey, start, end),
              Arrays.copyOfRange(lastKey, start, end),
              negated);
        }
      }
    }

    private void note(Kind kind, byte[] first, byte[] last, boolean negated) {
      switch (kind) {
        case FAMILY -> v6 = first[0] == Nft.NFPROTO_IPV6 || first[0] == (byte) (Ethernet.IPV6 >> 8);
        case GROUP -> groups.add(number(first));
        case IN_INDEX, IN_NAME -> in = negated ? in : name(kind == Kind.IN_INDEX, first);
        case OUT_INDEX, OUT_NAME -> {
          String name = name(kind == Kind.OUT_INDEX, first);
          notOut = negated ? name : notOut;
          out = negated ? out : name;
        }
        case SOURCE -> {
          notFrom = negated ? prefix(first, last) : notFrom;
          from.addAll(negated ? List.of() : List.of(prefix(first, last)));
        }
        case DESTINATION -> to.add(prefix(first, last));
      }
    }

    /** The smallest prefix around a range, whose address is the range's first. */
    private Cidr prefix(byte[] first, byte[] last) {
      int differing = new BigInteger(1, first).xor(new BigInteger(1, last)).bitLength();
      return new Cidr(
          Ip.of(Arrays.copyOf(first, v6 ? 16 : 4)),
          Math.min(maskBits, 8 * first.length - differing));
    }

    private String name(boolean byIndex, byte[] value) {
      if (byIndex) {
        return code.interfaceIndexes().entrySet().stream()
            .filter(own -> own.getValue() == number(value))
            .map(Map.Entry::getKey)
            .findFirst()
            .orElse("lo");
      }
      String text = new String(value, UTF_8);
      return text.contains("\0") ? text.substring(0, text.indexOf('\0')) : text + "*";
    }

    private static int number(byte[] value) {
      return ByteBuffer.wrap(Arrays.copyOf(value, 4)).order(ByteOrder.nativeOrder()).getInt();
    }
  }
}
