package dev.sandwall.firewall.analysis;

import dev.sandwall.firewall.analysis.probe.PacketKeys;
import dev.sandwall.firewall.analysis.probe.Sample;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Topology;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * Packets, as people would describe them.
 *
 * @param senders the interfaces that they come in by, or "firewall"
 * @param to an interface, "firewall", or "beyond" for any way out
 * @param fields those that are restricted
 * @param partial whether some of these packets are decided earlier, by more rules than can be told
 */
public record Traffic(
    boolean v6, List<String> senders, String to, Map<Field, Values> fields, boolean partial) {
  /** Stands for all of the firewall's addresses among destinations. */
  public static final String OWN_ADDRESS = "own-address";

  /** Stands for any way out but delivery to the firewall. */
  public static final String BEYOND = "beyond";

  /**
   * Values and ranges of one field.
   *
   * @param except whether all others are meant
   * @param cut whether there are more than were listed
   */
  public record Values(boolean except, List<String> items, boolean cut) {
    private static final int MOST_SHOWN = 8;

    @Override
    public String toString() {
      int hidden = items.size() - MOST_SHOWN;
      return (except ? "not " : "")
          + String.join(",", items.subList(0, Math.min(items.size(), MOST_SHOWN)))
          + (cut ? " and many more" : hidden > 0 ? " and " + hidden + " more" : "");
    }
  }

  /** Just the one packet. */
  static Traffic of(Sample sample, Topology topology, String to) {
    Map<String, String> keys = PacketKeys.of(sample.packet());
    var fields = new EnumMap<Field, Values>(Field.class);
    for (Field field : Field.values()) {
      String value = keys.get(field.key());
      if (value != null && field != Field.SENDER) {
        fields.put(field, new Values(false, List.of(value), false));
      }
    }
    Host host = topology.hostNamed(sample.seen().sender());
    return new Traffic(
        sample.seen().flow().v6(),
        List.of(host == null ? Topology.FIREWALL : host.interfaceName()),
        to,
        fields,
        false);
  }

  /** The protocol with its ports or ICMP types. */
  public String service() {
    Values protocol = fields.get(Field.PROTOCOL);
    return (protocol == null
            ? "all"
            : protocol.except ? "all but " + protocol.toString().substring(4) : protocol)
        + words(Field.DESTINATION_PORT, " ")
        + words(Field.ICMP_TYPE, " ")
        + words(Field.ICMP_CODE, " code ")
        + words(Field.SOURCE_PORT, " from port ")
        + words(Field.TCP_FLAGS, " flags ");
  }

  /** What else the packets must have. */
  public String conditions() {
    return words(Field.SOURCE_MAC, " mac ")
        + words(Field.TTL, " ttl ")
        + words(Field.DSCP, " dscp ")
        + words(Field.USER, " user ")
        + words(Field.GROUP, " group ");
  }

  /** The field's values behind some words, or nothing if it may have any. */
  public String words(Field field, String before) {
    Values values = fields.get(field);
    return values == null ? "" : before + values;
  }
}
