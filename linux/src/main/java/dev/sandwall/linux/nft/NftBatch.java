package dev.sandwall.linux.nft;

import static dev.sandwall.linux.netlink.MessageWriter.NLM_F_APPEND;
import static dev.sandwall.linux.netlink.MessageWriter.NLM_F_CREATE;
import static dev.sandwall.linux.nft.Nft.*;

import dev.sandwall.linux.netlink.MessageWriter;
import dev.sandwall.linux.netlink.NetlinkSocket;
import java.util.List;

/**
 * One nftables transaction, written straight to netlink. Calls read in the order of an nft file: a
 * table, a chain of it, then the matches and the verdict of each rule.
 */
public final class NftBatch {
  private static final int NFNL_MSG_BATCH_BEGIN = 16;
  private static final int NFNL_MSG_BATCH_END = 17;
  private static final int NFNL_SUBSYS_NFTABLES = 10;
  private static final int NFT_TABLE_F_OWNER = 2;
  private static final int NFTA_DEVICE_NAME = 1;
  private static final int NFTA_PAYLOAD_DREG = 1;
  private static final int NFTA_PAYLOAD_BASE = 2;
  private static final int NFTA_PAYLOAD_OFFSET = 3;
  private static final int NFTA_PAYLOAD_LEN = 4;
  private static final int NFT_PAYLOAD_NETWORK_HEADER = 1;
  private static final int NFT_REG_VERDICT = 0;
  private static final int NFT_REG_1 = 1;
  private static final int NFT_CMP_EQ = 0;

  private final MessageWriter writer = new MessageWriter();
  private int family;
  private String table = "";
  private String chain = "";

  public NftBatch() {
    mark(NFNL_MSG_BATCH_BEGIN);
  }

  /**
   * Adds a table, or goes on with one, that only the committing socket can change. It outlives
   * "flush ruleset", and ends with the socket.
   */
  public NftBatch ownedTable(int family, String name) {
    this.family = family;
    this.table = name;
    message(NFT_MSG_NEWTABLE)
        .string(NFTA_TABLE_NAME, name)
        .be32(NFTA_TABLE_FLAGS, NFT_TABLE_F_OWNER);
    return this;
  }

  public NftBatch deleteTable(int family, String name) {
    writer.netfilterMessage(NFT_MSG_DELTABLE, 0, family).string(NFTA_TABLE_NAME, name);
    return this;
  }

  /** Adds a filter chain. Only the netdev family names devices. */
  public NftBatch chain(String name, int hook, int priority, List<String> devices) {
    chain = name;
    message(NFT_MSG_NEWCHAIN).string(NFTA_CHAIN_TABLE, table).string(NFTA_CHAIN_NAME, name);
    writer.nest(NFTA_CHAIN_HOOK).be32(NFTA_HOOK_HOOKNUM, hook).be32(NFTA_HOOK_PRIORITY, priority);
    if (!devices.isEmpty()) {
      writer.nest(NFTA_HOOK_DEVS);
      devices.forEach(device -> writer.string(NFTA_DEVICE_NAME, device));
      writer.end();
    }
    writer.end().string(NFTA_CHAIN_TYPE, "filter");
    return this;
  }

  /** Empties a chain of the current table, and goes on with it. */
  public NftBatch flushChain(String name) {
    chain = name;
    writer
        .netfilterMessage(NFT_MSG_DELRULE, 0, family)
        .string(NFTA_RULE_TABLE, table)
        .string(NFTA_RULE_CHAIN, name);
    return this;
  }

  /** Sets the policy of a chain of the current table. */
  public NftBatch policy(String name, int verdict) {
    message(NFT_MSG_NEWCHAIN)
        .string(NFTA_CHAIN_TABLE, table)
        .string(NFTA_CHAIN_NAME, name)
        .be32(NFTA_CHAIN_POLICY, verdict);
    return this;
  }

  /** Starts a rule, which {@link #verdict} ends. */
  public NftBatch rule() {
    writer
        .netfilterMessage(NFT_MSG_NEWRULE, NLM_F_CREATE | NLM_F_APPEND, family)
        .string(NFTA_RULE_TABLE, table)
        .string(NFTA_RULE_CHAIN, chain)
        .nest(NFTA_RULE_EXPRESSIONS);
    return this;
  }

  public NftBatch matchMeta(int key, byte... value) {
    expression("meta").be32(NFTA_META_DREG, NFT_REG_1).be32(NFTA_META_KEY, key).end().end();
    return equalTo(value);
  }

  /** Matches bytes at an offset from the start of the IP header. */
  public NftBatch matchNetworkHeader(int offset, byte... value) {
    expression("payload")
        .be32(NFTA_PAYLOAD_DREG, NFT_REG_1)
        .be32(NFTA_PAYLOAD_BASE, NFT_PAYLOAD_NETWORK_HEADER)
        .be32(NFTA_PAYLOAD_OFFSET, offset)
        .be32(NFTA_PAYLOAD_LEN, value.length)
        .end()
        .end();
    return equalTo(value);
  }

  /** "meta nftrace set 1". */
  public NftBatch trace() {
    immediate(NFT_REG_1).bytes(NFTA_DATA_VALUE, new byte[] {1}).end().end().end();
    expression("meta").be32(NFTA_META_KEY, NFT_META_NFTRACE).be32(NFTA_META_SREG, NFT_REG_1);
    writer.end().end();
    return this;
  }

  public NftBatch verdict(int code) {
    immediate(NFT_REG_VERDICT).nest(NFTA_DATA_VERDICT).be32(NFTA_VERDICT_CODE, code);
    writer.end().end().end().end().end();
    return this;
  }

  public void commit(NetlinkSocket netfilterSocket, String operation) {
    mark(NFNL_MSG_BATCH_END);
    netfilterSocket.request(operation, writer);
  }

  private NftBatch equalTo(byte[] value) {
    expression("cmp").be32(NFTA_CMP_SREG, NFT_REG_1).be32(NFTA_CMP_OP, NFT_CMP_EQ);
    writer.nest(NFTA_CMP_DATA).bytes(NFTA_DATA_VALUE, value).end().end().end();
    return this;
  }

  private MessageWriter immediate(int register) {
    return expression("immediate").be32(NFTA_IMMEDIATE_DREG, register).nest(NFTA_IMMEDIATE_DATA);
  }

  /** Leaves two nests open. */
  private MessageWriter expression(String name) {
    return writer.nest(NFTA_LIST_ELEM).string(NFTA_EXPR_NAME, name).nest(NFTA_EXPR_DATA);
  }

  private MessageWriter message(int type) {
    return writer.netfilterMessage(type, NLM_F_CREATE, family);
  }

  private void mark(int type) {
    writer.message(type, 0).raw16(0).raw8(0).raw8(NFNL_SUBSYS_NFTABLES);
  }
}
