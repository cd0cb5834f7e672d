package dev.sandwall.firewall.step;

import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.traffic.Arrival;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Where a packet should land, as seen after NAT. Each field allows any of its values, or all. */
public record ExpectedArrival(
    List<String> hosts,
    List<Ip> sources,
    List<Ip> destinations,
    Ports sourcePorts,
    Ports destinationPorts) {

  public ExpectedArrival {
    hosts = List.copyOf(hosts);
    sources = List.copyOf(sources);
    destinations = List.copyOf(destinations);
  }

  public static ExpectedArrival at(String... hosts) {
    return new ExpectedArrival(List.of(hosts), List.of(), List.of(), Ports.NONE, Ports.NONE);
  }

  public ExpectedArrival from(String address) {
    return new ExpectedArrival(
        hosts, List.of(Ip.parse(address)), destinations, sourcePorts, destinationPorts);
  }

  public ExpectedArrival to(String address) {
    return new ExpectedArrival(
        hosts, sources, List.of(Ip.parse(address)), sourcePorts, destinationPorts);
  }

  public ExpectedArrival onPort(int port) {
    return new ExpectedArrival(hosts, sources, destinations, sourcePorts, Ports.of(port));
  }

  public boolean isMetBy(@Nullable Arrival arrival) {
    if (arrival == null) {
      return false;
    }
    Flow flow = arrival.flow();
    return (hosts.isEmpty() || hosts.contains(arrival.host()))
        && (sources.isEmpty() || sources.contains(flow.source()))
        && (destinations.isEmpty() || destinations.contains(flow.destination()))
        && (sourcePorts.isEmpty() || sourcePorts.contains(flow.sourcePort()))
        && (destinationPorts.isEmpty() || destinationPorts.contains(flow.destinationPort()));
  }

  @Override
  public String toString() {
    var text = new StringJoiner(", ");
    describe(text, "host", hosts);
    describe(text, "src_ip", sources);
    describe(text, "src_port", sourcePorts.ranges());
    describe(text, "dst_ip", destinations);
    describe(text, "dst_port", destinationPorts.ranges());
    return text.length() == 0 ? "any host" : text.toString();
  }

  private static void describe(StringJoiner text, String key, List<?> values) {
    if (!values.isEmpty()) {
      text.add(key + " " + String.join(" or ", values.stream().map(String::valueOf).toList()));
    }
  }
}
