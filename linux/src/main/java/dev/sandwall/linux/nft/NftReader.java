package dev.sandwall.linux.nft;

import static dev.sandwall.linux.nft.Nft.*;

import dev.sandwall.linux.netlink.Attributes;
import dev.sandwall.linux.netlink.Message;
import dev.sandwall.linux.netlink.MessageWriter;
import dev.sandwall.linux.netlink.NetlinkSocket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a namespace's ruleset as the kernel holds it. */
public final class NftReader {
  private static final int NFTA_GEN_ID = 1;
  private static final int NFTA_SET_ELEM_LIST_TABLE = 1;
  private static final int NFTA_SET_ELEM_LIST_SET = 2;
  private static final int NFTA_SET_ELEM_LIST_ELEMENTS = 3;
  private static final int NFTA_SET_ELEM_KEY = 1;
  private static final int NFTA_SET_ELEM_DATA = 2;
  private static final int NFTA_SET_ELEM_FLAGS = 3;
  private static final int NFT_SET_ELEM_INTERVAL_END = 1;

  /** A table. Its handle is never used again in the namespace, unlike those within it. */
  public record Table(int family, String name, long handle, List<Chain> chains) {}

  /** Where a base chain is attached. */
  public record Base(int hook, int priority, String type, int policy, List<String> devices) {}

  /** A chain, which is a base chain or one that rules jump to. */
  public record Chain(String name, long handle, @Nullable Base base) {}

  /** A rule. Handles rise in the order of creation, within a table. */
  public record Rule(String chain, long handle, List<Expression> expressions) {}

  private final NetlinkSocket socket;

  public NftReader(NetlinkSocket netfilterSocket) {
    this.socket = netfilterSocket;
  }

  /** A number that every committed change raises. */
  public int generation() {
    MessageWriter request = new MessageWriter().netfilterMessage(NFT_MSG_GETGEN, 0, 0);
    return body(socket.request("reading the ruleset", request).getFirst()).be32(NFTA_GEN_ID);
  }

  public List<Table> tables() {
    // The kernel cannot list one table's chains alone.
    var chains = new HashMap<String, List<Chain>>();
    read(
        dump(NFT_MSG_GETCHAIN, 0),
        message -> {
          Attributes chain = body(message);
          chains
              .computeIfAbsent(
                  message.u8(0) + " " + chain.string(NFTA_CHAIN_TABLE), _ -> new ArrayList<>())
              .add(
                  new Chain(
                      chain.string(NFTA_CHAIN_NAME), chain.be64(NFTA_CHAIN_HANDLE), base(chain)));
        });
    var tables = new ArrayList<Table>();
    read(
        dump(NFT_MSG_GETTABLE, 0),
        message -> {
          Attributes table = body(message);
          String name = table.string(NFTA_TABLE_NAME);
          tables.add(
              new Table(
                  message.u8(0),
                  name,
                  table.be64(NFTA_TABLE_HANDLE),
                  chains.getOrDefault(message.u8(0) + " " + name, List.of())));
        });
    return tables;
  }

  /** Passes on the table's rules, chain by chain, in the order that packets meet them. */
  public void forEachRule(Table table, Consumer<Rule> rules) {
    read(
        dump(NFT_MSG_GETRULE, table.family()).string(NFTA_RULE_TABLE, table.name()),
        message -> {
          Attributes rule = body(message);
          var expressions = new ArrayList<Expression>();
          for (Attributes expression : rule.nested(NFTA_RULE_EXPRESSIONS).elements()) {
            expressions.add(Expression.decode(expression));
          }
          rules.accept(
              new Rule(rule.string(NFTA_RULE_CHAIN), rule.be64(NFTA_RULE_HANDLE), expressions));
        });
  }

  /** The keys of a set or map; of an interval, its first. */
  public List<byte[]> setKeys(Table table, String set) {
    return elementData(table, set, NFTA_SET_ELEM_KEY);
  }

  /** The values of a map, verdicts aside. */
  public List<byte[]> mapValues(Table table, String map) {
    return elementData(table, map, NFTA_SET_ELEM_DATA);
  }

  private List<byte[]> elementData(Table table, String set, int part) {
    var data = new ArrayList<byte[]>();
    read(
        dump(NFT_MSG_GETSETELEM, table.family())
            .string(NFTA_SET_ELEM_LIST_TABLE, table.name())
            .string(NFTA_SET_ELEM_LIST_SET, set),
        message -> {
          for (Attributes element : body(message).nested(NFTA_SET_ELEM_LIST_ELEMENTS).elements()) {
            int flags = element.has(NFTA_SET_ELEM_FLAGS) ? element.be32(NFTA_SET_ELEM_FLAGS) : 0;
            if (element.has(part)
                && element.nested(part).has(NFTA_DATA_VALUE)
                && (flags & NFT_SET_ELEM_INTERVAL_END) == 0) {
              data.add(element.nested(part).bytes(NFTA_DATA_VALUE));
            }
          }
        });
    return data;
  }

  private static @Nullable Base base(Attributes chain) {
    if (!chain.has(NFTA_CHAIN_HOOK)) {
      return null;
    }
    Attributes hook = chain.nested(NFTA_CHAIN_HOOK);
    return new Base(
        hook.be32(NFTA_HOOK_HOOKNUM),
        hook.be32(NFTA_HOOK_PRIORITY),
        chain.string(NFTA_CHAIN_TYPE),
        chain.be32(NFTA_CHAIN_POLICY),
        hook.has(NFTA_HOOK_DEVS) ? hook.nested(NFTA_HOOK_DEVS).strings() : List.of());
  }

  private void read(MessageWriter request, Consumer<Message> replies) {
    socket.request("reading the ruleset", request, replies);
  }

  private static MessageWriter dump(int type, int family) {
    return new MessageWriter().netfilterMessage(type, MessageWriter.NLM_F_DUMP, family);
  }

  private static Attributes body(Message message) {
    return message.attributes(Message.NETFILTER_HEADER);
  }
}
