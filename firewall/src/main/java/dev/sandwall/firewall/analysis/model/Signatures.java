package dev.sandwall.firewall.analysis.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.linux.netlink.IpSets;
import dev.sandwall.linux.nft.Instruction;
import dev.sandwall.linux.nft.SetReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Tells whether two rules are the same from their instructions, where no packet can tell. */
public final class Signatures {
  private record Place(Bytecode.Table table, Bytecode.Line line) {}

  private final Bytecode code;
  private final Map<Rule, Place> places = new HashMap<>();
  private final IdentityHashMap<Object, Long> digests = new IdentityHashMap<>();

  public Signatures(Bytecode code) {
    this.code = code;
    for (Bytecode.Table table : code.tables()) {
      table.lines().forEach(line -> places.put(line.rule(), new Place(table, line)));
    }
  }

  /** All that a rule matches and does, but for counting, logging and comments. */
  public List<String> of(Rule rule) {
    Place place = requireNonNull(places.get(rule));
    var parts = new ArrayList<String>();
    for (int i = 0; i < place.line.instructions().size(); i++) {
      switch (place.line.instructions().get(i)) {
        case Instruction.Plain(String name) when name.matches("counter|log|last") -> {}
        case Instruction.Extension extension when extension.name().equals("comment") -> {}
        // A set's name or number may differ where its contents do not.
        case Instruction.Member member ->
            parts.add(
                member.negated()
                    + " "
                    + digest(place.table.set(member.set()).all(), Signatures::words));
        case Instruction.Extension match when IpSetMatch.isOne(match) -> {
          parts.add(HexFormat.of().formatHex(match.info(), 2, match.info().length));
          IpSetMatch.of(match, code.ipsets())
              .members()
              .forEach(members -> parts.add(String.valueOf(digest(members, Signatures::words))));
        }
        default -> parts.add(place.line.operands().get(i).toString());
      }
    }
    return parts;
  }

  /** A rule's rates and quotas alone, which nft and iptables write alike. */
  public List<String> meters(Rule rule) {
    Bytecode.Line line = requireNonNull(places.get(rule)).line;
    return IntStream.range(0, line.instructions().size())
        .filter(i -> line.instructions().get(i) instanceof Instruction.Meter)
        .mapToObj(i -> line.operands().get(i).toString())
        .toList();
  }

  /** The same in any order. */
  private <T> long digest(List<T> items, Function<T, String> words) {
    return digests.computeIfAbsent(
        items,
        _ ->
            items.stream()
                .map(words)
                .mapToLong(
                    text -> UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getLeastSignificantBits())
                .sum());
  }

  private static String words(SetReader.Element element) {
    return Arrays.deepToString(
        new Object[] {element.first(), element.last(), element.data(), element.verdict()});
  }

  private static String words(IpSets.Member member) {
    var words = new StringBuilder().append(member.exception());
    for (IpSets.Value value : member.values()) {
      words.append(
          switch (value) {
            case IpSets.Network(byte[] address, int length) -> Arrays.toString(address) + length;
            case IpSets.Ether(byte[] address) -> Arrays.toString(address);
            default -> value.toString();
          });
    }
    return words.toString();
  }
}
