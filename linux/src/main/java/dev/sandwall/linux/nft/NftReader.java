package dev.sandwall.linux.nft;

import static dev.sandwall.linux.nft.Nft.*;

import dev.sandwall.linux.netlink.Attributes;
import dev.sandwall.linux.netlink.Message;
import dev.sandwall.linux.netlink.MessageWriter;
import dev.sandwall.linux.netlink.NetlinkSocket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a namespace's ruleset as the kernel holds it. */
public final class NftReader {
  private static final int NFTA_GEN_ID = 1;
  private static final int NFT_MSG_GETOBJ = 0xa13;
  private static final int NFTA_OBJ_TABLE = 1;
  private static final int NFTA_OBJ_NAME = 2;
  private static final int NFTA_OBJ_TYPE = 3;
  private static final int NFTA_OBJ_DATA = 4;

  /** A table. Its handle is never used again in the namespace, unlike those within it. */
  public record Table(int family, String name, long handle, List<Chain> chains) {}

  /** Where a base chain is attached. */
  public record Base(int hook, int priority, String type, int policy, List<String> devices) {}

  /** A chain, which is a base chain or one that rules jump to. */
  public record Chain(String name, long handle, @Nullable Base base) {}

  /** A rule. Handles rise in the order of creation, within a table. */
  public record Rule(String chain, long handle, List<Attributes> expressions) {
    public List<Instruction> instructions() {
      var instructions = new ArrayList<Instruction>(expressions.size());
      expressions.forEach(expression -> instructions.add(Instruction.decode(expression)));
      return instructions;
    }
  }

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
          rules.accept(
              new Rule(
                  rule.string(NFTA_RULE_CHAIN),
                  rule.be64(NFTA_RULE_HANDLE),
                  rule.nested(NFTA_RULE_EXPRESSIONS).elements()));
        });
  }

  public SetReader.Elements set(Table table, String name) {
    return new SetReader(socket, table).set(name);
  }

  /** What each named limit, quota or other object of the table holds, by its type and name. */
  public Map<String, byte[]> objects(Table table) {
    var objects = new HashMap<String, byte[]>();
    read(
        dump(NFT_MSG_GETOBJ, table.family()).string(NFTA_OBJ_TABLE, table.name()),
        message -> {
          Attributes object = body(message);
          objects.put(
              object.be32(NFTA_OBJ_TYPE) + " " + object.string(NFTA_OBJ_NAME),
              object.bytes(NFTA_OBJ_DATA));
        });
    return objects;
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
