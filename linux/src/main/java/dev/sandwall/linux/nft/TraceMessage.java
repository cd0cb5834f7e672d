package dev.sandwall.linux.nft;

import static dev.sandwall.linux.nft.Nft.*;

import dev.sandwall.linux.netlink.Attributes;
import dev.sandwall.linux.netlink.MalformedMessageException;
import dev.sandwall.linux.netlink.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One event of nftrace: a rule matched, a chain ran out, or a policy applied.
 *
 * @param id the same for one packet within one base chain, but other packets reuse it
 * @param verdict an NF_ or NFT_ code
 * @param target the chain that a jump or goto names
 * @param packet present in the first event of each base chain only
 */
public record TraceMessage(
    int id,
    Type type,
    int family,
    String table,
    String chain,
    long ruleHandle,
    int verdict,
    @Nullable String target,
    int mark,
    @Nullable Packet packet) {

  public static final int NFNLGRP_NFTRACE = 9;

  private static final int NFTA_TRACE_TABLE = 1;
  private static final int NFTA_TRACE_CHAIN = 2;
  private static final int NFTA_TRACE_RULE_HANDLE = 3;
  private static final int NFTA_TRACE_TYPE = 4;
  private static final int NFTA_TRACE_VERDICT = 5;
  private static final int NFTA_TRACE_ID = 6;
  private static final int NFTA_TRACE_NETWORK_HEADER = 8;
  private static final int NFTA_TRACE_TRANSPORT_HEADER = 9;
  private static final int NFTA_TRACE_IIF = 10;
  private static final int NFTA_TRACE_OIF = 12;
  private static final int NFTA_TRACE_MARK = 14;
  private static final int NFTA_TRACE_POLICY = 16;
  private static final int NF_VERDICT_MASK = 0xff;
  private static final byte[] NONE = {};

  /** What happened. */
  public enum Type {
    POLICY,
    CHAIN_END,
    RULE
  }

  /** The first bytes of two headers, and the interfaces' indexes, or 0. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Packet(byte[] network, byte[] transport, int inputIndex, int outputIndex) {}

  /**
   * Decodes one datagram of the trace group.
   *
   * @throws MalformedMessageException unless it is wholly understood
   */
  public static TraceMessage decode(byte[] datagram) {
    List<Message> messages = Message.split(datagram);
    if (messages.size() != 1 || messages.getFirst().type() != NFT_MSG_TRACE) {
      throw new MalformedMessageException("not one trace message");
    }
    Attributes trace = messages.getFirst().attributes(Message.NETFILTER_HEADER);
    Type type =
        switch (trace.be32(NFTA_TRACE_TYPE)) {
          case 1 -> Type.POLICY;
          // Kernels differ in which of these two they call a return rule, and a chain's end.
          case 2, 3 -> trace.has(NFTA_TRACE_RULE_HANDLE) ? Type.RULE : Type.CHAIN_END;
          default -> throw new MalformedMessageException("unknown trace type");
        };
    Attributes verdict = type == Type.POLICY ? null : trace.nested(NFTA_TRACE_VERDICT);
    return new TraceMessage(
        trace.be32(NFTA_TRACE_ID),
        type,
        messages.getFirst().u8(0),
        trace.string(NFTA_TRACE_TABLE),
        trace.string(NFTA_TRACE_CHAIN),
        type == Type.RULE ? trace.be64(NFTA_TRACE_RULE_HANDLE) : 0,
        known(verdict == null ? trace.be32(NFTA_TRACE_POLICY) : verdict.be32(NFTA_VERDICT_CODE)),
        verdict != null && verdict.has(NFTA_VERDICT_CHAIN)
            ? verdict.string(NFTA_VERDICT_CHAIN)
            : null,
        numberOrZero(trace, NFTA_TRACE_MARK),
        packet(trace));
  }

  private static int known(int code) {
    // The upper bits of a verdict carry a queue number or an errno.
    int verdict = code < 0 && code >= NFT_RETURN ? code : code & NF_VERDICT_MASK;
    if (verdict > NF_QUEUE) {
      throw new MalformedMessageException("unknown verdict " + code);
    }
    return verdict;
  }

  private static @Nullable Packet packet(Attributes trace) {
    if (!trace.has(NFTA_TRACE_NETWORK_HEADER) && !trace.has(NFTA_TRACE_TRANSPORT_HEADER)) {
      return null;
    }
    return new Packet(
        bytesOrNone(trace, NFTA_TRACE_NETWORK_HEADER),
        bytesOrNone(trace, NFTA_TRACE_TRANSPORT_HEADER),
        numberOrZero(trace, NFTA_TRACE_IIF),
        numberOrZero(trace, NFTA_TRACE_OIF));
  }

  private static byte[] bytesOrNone(Attributes trace, int type) {
    return trace.has(type) ? trace.bytes(type) : NONE;
  }

  private static int numberOrZero(Attributes trace, int type) {
    return trace.has(type) ? trace.be32(type) : 0;
  }
}
