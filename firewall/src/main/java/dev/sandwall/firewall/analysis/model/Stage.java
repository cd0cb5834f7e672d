package dev.sandwall.firewall.analysis.model;

import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;

import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.net.TcpFlag;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** One packet of a flow. A set always holds first packets, which stand for their flows. */
public enum Stage {
  FIRST,
  /** The receiver's SYN-ACK or datagram. */
  ANSWER,
  /** The sender's ACK or second datagram, once it has the answer. */
  SEQUEL,
  /** The "port unreachable" of a receiver at which nothing listens. */
  ERROR;

  /** Whether it goes from the flow's receiver to its sender. */
  boolean returns() {
    return this == ANSWER || this == ERROR;
  }

  /** The flows whose protocol has such a packet. */
  public int protocols(Wiring wiring) {
    Space space = wiring.space;
    int udp = space.is(Field.PROTOCOL, Protocols.UDP);
    int syn = space.bdd().and(space.is(Field.PROTOCOL, Protocols.TCP), wiring.opening());
    return this == FIRST ? TRUE : this == ERROR ? udp : space.bdd().or(udp, syn);
  }

  /** The flows that have such a packet. */
  int flows(Wiring wiring) {
    return this == FIRST ? TRUE : wiring.space.bdd().and(wiring.answerable(), protocols(wiring));
  }

  /** The fields in which it differs from its flow's first packet. */
  Map<Field, int[]> headers(Space space) {
    var headers = new EnumMap<Field, int[]>(Field.class);
    if (this == FIRST) {
      return headers;
    }
    List<TcpFlag> flags = this == ANSWER ? List.of(TcpFlag.SYN, TcpFlag.ACK) : List.of(TcpFlag.ACK);
    headers.put(Field.TCP_FLAGS, Space.constant(TcpFlag.bits(flags), 8));
    if (returns()) {
      headers.put(Field.SOURCE, space.vector(Field.DESTINATION));
      headers.put(Field.DESTINATION, space.vector(Field.SOURCE));
      headers.put(Field.SOURCE_PORT, space.vector(Field.DESTINATION_PORT));
      headers.put(Field.DESTINATION_PORT, space.vector(Field.SOURCE_PORT));
      headers.put(Field.TTL, Space.constant(64, 8));
      for (Field field : List.of(Field.SOURCE_MAC, Field.DSCP, Field.USER, Field.GROUP)) {
        headers.put(field, new int[space.vector(field).length]);
      }
    }
    if (this == ERROR) {
      headers.put(
          Field.PROTOCOL, Space.constant(space.v6() ? Protocols.ICMPV6 : Protocols.ICMP, 8));
      headers.put(Field.ICMP_TYPE, Space.constant(space.v6() ? 1 : 3, 8));
      headers.put(Field.ICMP_CODE, Space.constant(space.v6() ? 4 : 3, 8));
    }
    return headers;
  }
}
