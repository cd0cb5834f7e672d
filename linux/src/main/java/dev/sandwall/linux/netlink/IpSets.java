package dev.sandwall.linux.netlink;

import java.util.ArrayList;
import java.util.List;

/** Reads a namespace's ipsets. Names from linux/netfilter/ipset/ip_set.h. */
@SuppressWarnings("ArrayRecordComponent")
public final class IpSets {
  private static final int IPSET_CMD_LIST = 0x607;
  private static final byte IPSET_PROTOCOL = 7;
  private static final int IPSET_ATTR_PROTOCOL = 1;
  private static final int IPSET_ATTR_SETNAME = 2;
  private static final int IPSET_ATTR_TYPENAME = 3;
  private static final int IPSET_ATTR_DATA = 7;
  private static final int IPSET_ATTR_ADT = 8;
  private static final int IPSET_ATTR_INDEX = 11;
  private static final int IPSET_ATTR_NETMASK = 20;
  // Of a member.
  private static final int IPSET_ATTR_IP = 1;
  private static final int IPSET_ATTR_CIDR = 3;
  private static final int IPSET_ATTR_PORT = 4;
  private static final int IPSET_ATTR_PROTO = 7;
  private static final int IPSET_ATTR_CADT_FLAGS = 8;
  private static final int IPSET_ATTR_MARK = 10;
  private static final int IPSET_ATTR_ETHER = 17;
  private static final int IPSET_ATTR_NAME = 18;
  private static final int IPSET_ATTR_IP2 = 20;
  private static final int IPSET_ATTR_CIDR2 = 21;
  private static final int IPSET_ATTR_IFACE = 23;
  private static final int IPSET_ATTR_IPADDR_IPV4 = 1;
  private static final int IPSET_ATTR_IPADDR_IPV6 = 2;
  private static final int IPSET_FLAG_NOMATCH = 1 << 2;
  private static final int IPSET_FLAG_IFACE_WILDCARD = 1 << 7;

  /** What a member holds in one dimension of its set. */
  public sealed interface Value {}

  /** An address, or the addresses that start with the same bits. */
  public record Network(byte[] address, int prefixLength) implements Value {}

  /** Of ICMP, the type and code. With protocol 0, a port of TCP or UDP. */
  public record Port(int protocol, int number) implements Value {}

  /** It is empty where the set learns it from the first packet. */
  public record Ether(byte[] address) implements Value {}

  /** An interface's name, or its start followed by "*". */
  public record Device(String pattern) implements Value {}

  public record Mark(int value) implements Value {}

  /** Another set, in a list of sets. */
  public record Subset(String name) implements Value {}

  /** An exception ("nomatch") takes its packets out of wider members. */
  public record Member(List<Value> values, boolean exception) {}

  /** The index is how rules refer to it. */
  public record IpSet(int index, String name, List<Member> members) {}

  private final List<IpSet> sets = new ArrayList<>();
  private List<String> dimensions = List.of();
  private int netmask;

  private IpSets() {}

  public static List<IpSet> read(NetlinkSocket netfilterSocket) {
    var reader = new IpSets();
    netfilterSocket.request(
        "listing ipsets",
        new MessageWriter()
            .netfilterMessage(IPSET_CMD_LIST, MessageWriter.NLM_F_DUMP, 0)
            .bytes(IPSET_ATTR_PROTOCOL, new byte[] {IPSET_PROTOCOL}),
        message -> reader.add(message.attributes(Message.NETFILTER_HEADER)));
    return reader.sets;
  }

  /** Of a set that takes several messages, only the first has the header. */
  private void add(Attributes part) {
    if (part.has(IPSET_ATTR_TYPENAME)) {
      sets.add(
          new IpSet(
              part.be16(IPSET_ATTR_INDEX), part.string(IPSET_ATTR_SETNAME), new ArrayList<>()));
      dimensions = List.of(part.string(IPSET_ATTR_TYPENAME).replaceFirst(".*:", "").split(",", -1));
      Attributes header = part.nested(IPSET_ATTR_DATA);
      netmask = header.has(IPSET_ATTR_NETMASK) ? header.u8(IPSET_ATTR_NETMASK) : 0;
    }
    if (part.has(IPSET_ATTR_ADT)) {
      part.nested(IPSET_ATTR_ADT)
          .elements()
          .forEach(one -> sets.getLast().members.add(member(one)));
    }
  }

  private Member member(Attributes member) {
    int flags = member.has(IPSET_ATTR_CADT_FLAGS) ? member.be32(IPSET_ATTR_CADT_FLAGS) : 0;
    var values = new ArrayList<Value>(dimensions.size());
    for (String dimension : dimensions) {
      values.add(
          switch (dimension) {
            case "ip", "net" ->
                values.isEmpty()
                    ? network(member, IPSET_ATTR_IP, IPSET_ATTR_CIDR)
                    : network(member, IPSET_ATTR_IP2, IPSET_ATTR_CIDR2);
            case "port" ->
                new Port(
                    member.has(IPSET_ATTR_PROTO) ? member.u8(IPSET_ATTR_PROTO) : 0,
                    member.be16(IPSET_ATTR_PORT));
            case "mac" ->
                new Ether(
                    member.has(IPSET_ATTR_ETHER) ? member.bytes(IPSET_ATTR_ETHER) : new byte[0]);
            case "iface" ->
                new Device(
                    member.string(IPSET_ATTR_IFACE)
                        + ((flags & IPSET_FLAG_IFACE_WILDCARD) != 0 ? "*" : ""));
            case "mark" -> new Mark(member.be32(IPSET_ATTR_MARK));
            default -> new Subset(member.string(IPSET_ATTR_NAME));
          });
    }
    return new Member(values, (flags & IPSET_FLAG_NOMATCH) != 0);
  }

  private Network network(Attributes member, int addressType, int lengthType) {
    Attributes either = member.nested(addressType);
    byte[] address =
        either.bytes(
            either.has(IPSET_ATTR_IPADDR_IPV4) ? IPSET_ATTR_IPADDR_IPV4 : IPSET_ATTR_IPADDR_IPV6);
    int ofSet = netmask > 0 ? netmask : 8 * address.length;
    return new Network(address, member.has(lengthType) ? member.u8(lengthType) : ofSet);
  }
}
