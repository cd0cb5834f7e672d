package dev.sandwall.firewall.analysis.model;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;

import dev.sandwall.firewall.analysis.space.Bdd;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.linux.nft.Instruction;
import dev.sandwall.linux.nft.Nft;
import dev.sandwall.linux.nft.SetReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs one rule's instructions on all packets at once. */
final class Interpreter {
  /** In place of NF_DROP, for a rule that also answers. */
  static final int REJECT = 100;

  private static final int REGISTER_BITS = 8 * (64 + 16);
  // enum nft_meta_keys
  private static final int META_PRANDOM = 24;
  private static final Set<Integer> META_TIMES = Set.of(30, 31, 32);

  private static final Set<String> HARMLESS =
      Set.of("counter", "log", "objref", "flow_offload", "last", "exthdr", "dup", "tproxy");

  /** What a rule does with the packets that match it. A translation gives them a new state. */
  record Effect(int packets, int verdict, @Nullable String chain, @Nullable Transit translated) {}

  /** Is told of matches that probes cannot steer. */
  interface Doubts {
    /** Returns whether to take it that the packets, which passed the matches before, match. */
    boolean assume(Bytecode.Line line, int reaching, int matched, Unvaried why, boolean likely);
  }

  private final Wiring wiring;
  private final Space space;
  private final Bdd bdd;
  final Readings readings;
  private final XtMatches matches;
  private final Lookups lookups;

  Interpreter(Bytecode code, Wiring wiring) {
    this.wiring = wiring;
    this.space = wiring.space;
    this.bdd = space.bdd();
    this.readings = new Readings(wiring, code.interfaceIndexes());
    this.matches = new XtMatches(wiring, readings, code.ipsets());
    this.lookups = new Lookups(space);
  }

  /**
   * The rule's effects, whose packets are not yet narrowed to those that reach it. Marks that it
   * sets are set in the transit.
   */
  List<Effect> run(
      Bytecode.Table table, Bytecode.Line line, int reaching, Transit now, Doubts doubts) {
    var run = new Run(table, line, reaching, now, doubts);
    run.from(0, TRUE, new int[REGISTER_BITS]);
    return run.effects;
  }

  private final class Run {
    private final Bytecode.Table table;
    private final Bytecode.Line line;
    private final int reaching;
    private final Transit now;
    private final Doubts doubts;
    private final List<Effect> effects = new ArrayList<>(1);
    private Unvaried unknown = Unvaried.OTHER;

    Run(Bytecode.Table table, Bytecode.Line line, int reaching, Transit now, Doubts doubts) {
      this.doubts = doubts;
      this.table = table;
      this.line = line;
      this.reaching = reaching;
      this.now = now;
    }

    void from(int start, int packets, int[] registers) {
      int matched = packets;
      for (int at = start; at < line.instructions().size() && matched != FALSE; at++) {
        matched = bdd.and(matched, step(at, matched, registers));
      }
      end(matched, Nft.NFT_CONTINUE, null, null);
    }

    /** Returns the packets that go on to the next instruction. */
    private int step(int at, int matched, int[] registers) {
      return switch (line.instructions().get(at)) {
        case Instruction.Payload load ->
            put(registers, load.register(), readings.payload(load, now, matched));
        case Instruction.Load load -> put(registers, load.register(), read(load, matched));
        case Instruction.Immediate(int register, byte[] value) ->
            put(registers, register, Readings.Reading.of(Space.constant(value)));
        case Instruction.Store store -> store(store, matched, get(registers, store.register(), 32));
        case Instruction.Bitwise bitwise ->
            put(registers, bitwise.target(), masked(bitwise, registers));
        case Instruction.Swap(int source, int target, int length, int size) -> {
          for (int i = 0; i + size <= length; i += size) {
            int[] word = Space.swapped(get(registers, source + i, 8 * size));
            System.arraycopy(word, 0, registers, 8 * (target + i), word.length);
          }
          yield TRUE;
        }
        case Instruction.Within(int register, byte[] first, byte[] last, boolean negated) -> {
          int[] value = get(registers, register, 8 * first.length);
          if (isUnknown(value)) {
            yield assume(matched, unknown, negated);
          }
          int inside = space.between(value, Space.constant(first), Space.constant(last));
          yield negated ? bdd.not(inside) : inside;
        }
        case Instruction.Member member -> lookUp(member, at, matched, registers);
        case Instruction.Decide(int code, String chain) -> end(matched, code, chain, null);
        case Instruction.Translate(boolean destination, boolean own, int address, int port) ->
            translate(
                matched,
                destination,
                own,
                known(registers, address, now.source.length),
                known(registers, port, 16));
        case Instruction.Meter(boolean over) -> assume(matched, Unvaried.RATE, !over);
        case Instruction.Remember(boolean over) ->
            assume(matched, over ? Unvaried.RATE : Unvaried.MEMORY, !over);
        case Instruction.Extension extension ->
            extension.target() ? target(extension, matched) : match(extension, matched);
        case Instruction.Plain(String name) -> plain(name, matched);
      };
    }

    private Readings.Reading read(Instruction.Load load, int matched) {
      String source = load.source();
      if (source.equals("numgen") || source.equals("hash")) {
        if (load.flags() != 1) {
          assume(matched, Unvaried.RANDOM, true);
        }
        return Readings.Reading.of(Readings.hostOrder(load.key(), 32));
      }
      if (source.equals("meta") && load.key() == META_PRANDOM) {
        unknown = Unvaried.RANDOM;
      } else if (source.equals("meta") && META_TIMES.contains(load.key())) {
        unknown = Unvaried.TIME;
      }

      return switch (source) {
        case "meta" -> readings.meta(load.key(), now);
        case "ct" -> readings.conntrack(load.key(), load.flags(), now);
        case "fib" -> readings.fib(load.key(), load.flags(), now);
        default -> Readings.Reading.NONE;
      };
    }

    private int lookUp(Instruction.Member member, int at, int matched, int[] registers) {
      SetReader.Elements set = table.set(member.set());
      int[] key = get(registers, member.register(), Lookups.keyBits(set));
      List<Lookups.Hit> hits;
      if (isUnknown(key)) {
        int assumed = assume(matched, unknown, member.negated());
        hits =
            List.of(
                new Lookups.Hit(
                    member.negated() ? bdd.not(assumed) : assumed, set.all().getFirst()));
      } else {
        hits = lookups.hits(set, key);
      }
      int found = FALSE;
      for (Lookups.Hit hit : hits) {
        Instruction.Decide verdict = hit.element().verdict();
        byte[] data = hit.element().data();
        if (verdict != null && !member.negated() && at == line.instructions().size() - 1) {
          end(bdd.and(matched, hit.packets()), verdict.code(), verdict.chain(), null);
        } else if (data != null && member.target() != Instruction.NO_REGISTER) {
          int[] own = registers.clone();
          put(own, member.target(), Readings.Reading.of(Space.constant(data)));
          from(at + 1, bdd.and(matched, hit.packets()), own);
        } else {
          found = bdd.or(found, hit.packets());
        }
      }
      return member.negated() ? bdd.not(found) : found;
    }

    private int store(Instruction.Store store, int matched, int[] value) {
      boolean meta = store.target().equals("meta");
      if (store.target().equals("payload") || isUnknown(value)) {
        assume(matched, Unvaried.REWRITE, true);
      } else if (meta && store.key() == Readings.META_MARK) {
        now.mark = space.choose(bdd.and(reaching, matched), value, now.mark);
      } else if (!meta && store.key() == Readings.CT_MARK) {
        now.connectionMark = space.choose(bdd.and(reaching, matched), value, now.connectionMark);
      }
      return TRUE;
    }

    private int plain(String name, int matched) {
      return switch (name) {
        case "reject" -> end(matched, REJECT, null, null);
        case "queue", "synproxy", "fwd" -> end(matched, Nft.NF_QUEUE, null, null);
        case "notrack" -> {
          now.untracked =
              bdd.or(now.untracked, now.beforeConntrack ? bdd.and(reaching, matched) : FALSE);
          yield TRUE;
        }
        case "named limit" -> assume(matched, Unvaried.NAMED_RATE, true);
        default -> HARMLESS.contains(name) ? TRUE : assume(matched, Unvaried.OTHER, true);
      };
    }

    private int match(Instruction.Extension match, int matched) {
      Integer packets = matches.match(match, now);
      if (packets != null) {
        return packets;
      }
      return switch (match.name()) {
        case "limit" -> assume(matched, Unvaried.RATE, true);
        case "hashlimit", "connlimit", "quota" -> assume(matched, Unvaried.NAMED_RATE, true);
        // XT_RECENT_SET (2) always matches; a check finds no entry in a list that is still empty.
        case "recent" -> {
          boolean adds = (match.info()[8] & 2) != 0;
          yield assume(
              matched, adds ? Unvaried.MEMORY : Unvaried.HISTORY, adds == (match.info()[9] == 0));
        }
        case "statistic" -> assume(matched, Unvaried.RANDOM, false);
        case "time" -> assume(matched, Unvaried.TIME, false);
        default -> assume(matched, Unvaried.EXTENSION, false);
      };
    }

    private int target(Instruction.Extension target, int matched) {
      ByteBuffer info = XtMatches.structure(target);
      return switch (target.name()) {
        case "REJECT" -> plain("reject", matched);
        case "NFQUEUE", "SYNPROXY" -> plain("queue", matched);
        case "NOTRACK" -> plain("notrack", matched);
        case "CT" -> (info.getShort(0) & 1) != 0 ? plain("notrack", matched) : TRUE;
        case "TPROXY" -> end(matched, Nft.NF_ACCEPT, null, null);
        case "MARK" -> {
          int[] marked =
              andXor(
                  now.mark,
                  Readings.hostOrder(~info.getInt(4), 32),
                  Readings.hostOrder(info.getInt(0), 32));
          yield store(new Instruction.Store("meta", Readings.META_MARK, 0), matched, marked);
        }
        case "MASQUERADE" -> translate(matched, false, true, null, null);
        case "DNAT", "SNAT", "REDIRECT" -> {
          // Revision 0 of IPv4 is nf_nat_ipv4_multi_range_compat; the others start as nf_nat_range.
          boolean compat = target.revision() == 0 && !space.v6();
          int flags = info.getInt(compat ? 4 : 0);
          int[] all = Space.constant(target.info());
          yield translate(
              matched,
              !target.name().equals("SNAT"),
              target.name().equals("REDIRECT"),
              (flags & 1) == 0 ? null : get(all, compat ? 8 : 4, now.source.length),
              (flags & 2) == 0 ? null : get(all, compat ? 16 : 36, 16));
        }
        case "SET" -> assume(matched, Unvaried.MEMORY, true);
        case "CONNMARK", "NETMAP", "TTL", "HL", "DSCP", "TOS" ->
            assume(matched, Unvaried.REWRITE, true);
        default -> TRUE;
      };
    }

    private int translate(
        int matched,
        boolean destination,
        boolean own,
        int @Nullable [] address,
        int @Nullable [] port) {
      if (!own || !destination) {
        return end(matched, Nft.NF_ACCEPT, null, now.translated(destination, address, port));
      }
      // A redirect leads to the address of the interface that the packet came in by.
      for (int sender = 0; sender <= wiring.self; sender++) {
        Ip local = wiring.address(sender);
        if (local != null) {
          Transit next = now.translated(true, Space.constant(local.bytes()), port);
          next.translation =
              now.translated(true, null, port).translation.replace("dnat", "redirect");
          end(bdd.and(matched, space.is(Field.SENDER, sender)), Nft.NF_ACCEPT, null, next);
        }
      }
      return FALSE;
    }

    private int assume(int matched, Unvaried why, boolean likely) {
      return doubts.assume(line, reaching, matched, why, likely) ? TRUE : FALSE;
    }

    private int end(int packets, int verdict, @Nullable String chain, @Nullable Transit next) {
      if (packets != FALSE) {
        effects.add(new Effect(packets, verdict, chain, next));
      }
      return FALSE;
    }
  }

  private Readings.Reading masked(Instruction.Bitwise bitwise, int[] registers) {
    int[] value = get(registers, bitwise.source(), 8 * bitwise.mask().length);
    return Readings.Reading.of(
        andXor(value, Space.constant(bitwise.mask()), Space.constant(bitwise.xor())));
  }

  private int[] andXor(int[] value, int[] mask, int[] xor) {
    int[] result = new int[value.length];
    for (int i = 0; i < result.length; i++) {
      int kept = mask[i] == TRUE ? value[i] : FALSE;
      result[i] = xor[i] == TRUE && kept != Readings.UNKNOWN ? bdd.not(kept) : kept;
    }
    return result;
  }

  /** A load clears the rest of its last 32-bit register. */
  private static int put(int[] registers, int register, Readings.Reading reading) {
    int[] vector = reading.vector() == null ? Readings.unknown(128) : reading.vector();
    int length = Math.min((vector.length + 31) & ~31, registers.length - 8 * register);
    System.arraycopy(Arrays.copyOf(vector, length), 0, registers, 8 * register, length);
    return reading.present();
  }

  private static int[] get(int[] registers, int register, int bits) {
    return Arrays.copyOfRange(registers, 8 * register, 8 * register + bits);
  }

  private static int @Nullable [] known(int[] registers, int register, int bits) {
    int[] value = register == Instruction.NO_REGISTER ? null : get(registers, register, bits);
    return value == null || isUnknown(value) ? null : value;
  }

  private static boolean isUnknown(int[] vector) {
    for (int bit : vector) {
      if (bit == Readings.UNKNOWN) {
        return true;
      }
    }
    return false;
  }
}
