package dev.sandwall.linux.nft;

import dev.sandwall.linux.netlink.Attributes;
import dev.sandwall.linux.netlink.Message;
import dev.sandwall.linux.netlink.MessageWriter;
import dev.sandwall.linux.netlink.NetlinkSocket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the elements of a table's sets and maps. */
public final class SetReader {
  // linux/netfilter/nf_tables.h
  private static final int NFT_MSG_GETSET = 0xa0a;
  private static final int NFTA_SET_TABLE = 1;
  private static final int NFTA_SET_NAME = 2;
  private static final int NFTA_SET_FLAGS = 3;
  private static final int NFT_SET_INTERVAL = 4;
  private static final int NFTA_SET_ELEM_LIST_ELEMENTS = 3;
  private static final int NFTA_SET_ELEM_KEY = 1;
  private static final int NFTA_SET_ELEM_DATA = 2;
  private static final int NFTA_SET_ELEM_FLAGS = 3;
  private static final int NFTA_SET_ELEM_KEY_END = 10;
  private static final int NFT_SET_ELEM_INTERVAL_END = 1;
  private static final int NFTA_SET_DESC = 9;
  private static final int NFTA_SET_DESC_CONCAT = 2;
  private static final int NFTA_SET_FIELD_LEN = 1;

  /**
   * The keys from first to last, both included. Those of the catch-all element are empty.
   *
   * @param data what a map gives for them
   * @param verdict what a verdict map gives for them
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Element(
      byte[] first, byte[] last, byte @Nullable [] data, Instruction.@Nullable Decide verdict) {}

  /**
   * A set or a map.
   *
   * @param fieldLengths in bytes with padding, where each field of a key has a range of its own
   */
  public record Elements(List<Integer> fieldLengths, List<Element> all) {}

  private record Edge(Element element, boolean isEnd) {}

  private final NetlinkSocket socket;
  private final NftReader.Table table;

  SetReader(NetlinkSocket netfilterSocket, NftReader.Table table) {
    this.socket = netfilterSocket;
    this.table = table;
  }

  Elements set(String name) {
    var headers = new ArrayList<Attributes>();
    read(request(NFT_MSG_GETSET, 0).string(NFTA_SET_NAME, name), headers::add);
    Attributes set = headers.getFirst();
    var lengths = new ArrayList<Integer>();
    if (set.has(NFTA_SET_DESC) && set.nested(NFTA_SET_DESC).has(NFTA_SET_DESC_CONCAT)) {
      for (Attributes field : set.nested(NFTA_SET_DESC).nested(NFTA_SET_DESC_CONCAT).elements()) {
        lengths.add((field.be32(NFTA_SET_FIELD_LEN) + 3) & ~3);
      }
    }
    var edges = new ArrayList<Edge>();
    read(
        request(Nft.NFT_MSG_GETSETELEM, MessageWriter.NLM_F_DUMP).string(NFTA_SET_NAME, name),
        list ->
            list.nested(NFTA_SET_ELEM_LIST_ELEMENTS).elements().forEach(e -> edges.add(edge(e))));
    edges.sort(
        Comparator.<Edge, byte[]>comparing(edge -> edge.element.first, Arrays::compareUnsigned)
            .thenComparing(edge -> !edge.isEnd));
    boolean byEdges = has(set, NFTA_SET_FLAGS, NFT_SET_INTERVAL) && lengths.size() < 2;
    return new Elements(
        lengths, byEdges ? intervals(edges) : edges.stream().map(Edge::element).toList());
  }

  /** An interval runs up to the next edge or, with none, to the highest key. */
  private static List<Element> intervals(List<Edge> edges) {
    var intervals = new ArrayList<Element>();
    for (int i = 0; i < edges.size(); i++) {
      Element start = edges.get(i).element;
      if (!edges.get(i).isEnd) {
        byte[] last =
            i + 1 < edges.size() && start.first.length > 0
                ? edges.get(i + 1).element.first.clone()
                : new byte[start.first.length];
        int borrowing = last.length - 1;
        while (borrowing >= 0 && --last[borrowing] == -1) {
          borrowing--;
        }
        intervals.add(new Element(start.first, last, start.data, start.verdict));
      }
    }
    return intervals;
  }

  private static Edge edge(Attributes element) {
    byte[] first = value(element, NFTA_SET_ELEM_KEY, new byte[0]);
    Attributes data = element.has(NFTA_SET_ELEM_DATA) ? element.nested(NFTA_SET_ELEM_DATA) : null;
    return new Edge(
        new Element(
            first,
            value(element, NFTA_SET_ELEM_KEY_END, first),
            data != null && data.has(Nft.NFTA_DATA_VALUE) ? data.bytes(Nft.NFTA_DATA_VALUE) : null,
            data != null && data.has(Nft.NFTA_DATA_VERDICT) ? Instruction.verdict(data) : null),
        has(element, NFTA_SET_ELEM_FLAGS, NFT_SET_ELEM_INTERVAL_END));
  }

  private static byte[] value(Attributes element, int type, byte[] absent) {
    return element.has(type) ? element.nested(type).bytes(Nft.NFTA_DATA_VALUE) : absent;
  }

  private static boolean has(Attributes attributes, int flagsType, int flag) {
    return attributes.has(flagsType) && (attributes.be32(flagsType) & flag) != 0;
  }

  // Sets and lists of elements both name their table in their first attribute.
  private MessageWriter request(int type, int flags) {
    return new MessageWriter()
        .netfilterMessage(type, flags, table.family())
        .string(NFTA_SET_TABLE, table.name());
  }

  private void read(MessageWriter request, Consumer<Attributes> replies) {
    socket.request(
        "reading the ruleset",
        request,
        message -> replies.accept(message.attributes(Message.NETFILTER_HEADER)));
  }
}
