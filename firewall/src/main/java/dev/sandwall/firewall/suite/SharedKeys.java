package dev.sandwall.firewall.suite;

import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.step.Expectation;
import dev.sandwall.firewall.step.ExpectedArrival;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Endpoints;
import dev.sandwall.firewall.traffic.Identity;
import java.util.ArrayList;
import java.util.List;

/** Reads the keys that several kinds of step have. */
public final class SharedKeys {
  static final List<String> ARRIVAL_KEYS =
      List.of("host", "src_ip", "dst_ip", "src_port", "dst_port");

  private SharedKeys() {}

  /** The name of one of the topology's hosts, or of its firewall. */
  public static String host(Value name, Topology topology) {
    return name.as(
        text -> {
          topology.hostNamed(text);
          return text;
        });
  }

  /** The host that "from" names, or the one that sends by default. */
  public static String sender(Value step, Fields fields, Topology topology) {
    Value from = fields.get("from");
    return from != null
        ? host(from, topology)
        : step.here(() -> Endpoints.defaultSender(topology, null));
  }

  static Identity identity(Fields fields) {
    return new Identity(fields.text("user"), fields.text("group"));
  }

  static List<Ip> addresses(Value addresses) {
    return addresses.oneOrMore(address -> address.as(Ip::parse));
  }

  static Ports ports(Value ports) {
    return new Ports(ports.oneOrMore(range -> range.as(Ports.Range::parse)));
  }

  /** What is expected of the arrival, the deciding chain and the deciding rule. */
  static List<Expectation> expectations(Fields fields, Topology topology) {
    var expectations = new ArrayList<Expectation>();
    Value arrival = fields.get("expected_arrival");
    if (arrival != null) {
      expectations.add(new Expectation.Arrives(arrival(arrival.fields(ARRIVAL_KEYS), topology)));
    }
    String chain = fields.text("expected_chain");
    if (chain != null) {
      expectations.add(new Expectation.InChain(chain));
    }
    String rule = fields.text("expected_rule");
    if (rule != null) {
      expectations.add(new Expectation.ByRule(rule));
    }
    return expectations;
  }

  private static ExpectedArrival arrival(Fields fields, Topology topology) {
    return new ExpectedArrival(
        fields.read("host", hosts -> hosts.oneOrMore(name -> host(name, topology)), List.of()),
        fields.read("src_ip", SharedKeys::addresses, List.of()),
        fields.read("dst_ip", SharedKeys::addresses, List.of()),
        fields.read("src_port", SharedKeys::ports, Ports.NONE),
        fields.read("dst_port", SharedKeys::ports, Ports.NONE));
  }
}
