package dev.sandwall.firewall.net;

/** A protocol and its two ends. Ports are 0 where it has none. */
public record Flow(int protocol, Ip source, int sourcePort, Ip destination, int destinationPort) {
  public boolean v6() {
    return source.v6();
  }

  public boolean hasAddressesOf(Flow other) {
    return source.equals(other.source) && destination.equals(other.destination);
  }

  public Flow reversed() {
    return new Flow(protocol, destination, destinationPort, source, sourcePort);
  }

  // Written out because every packet is compared, and the generated methods are slow to link.
  @Override
  public boolean equals(Object other) {
    return other instanceof Flow flow
        && destinationPort == flow.destinationPort
        && sourcePort == flow.sourcePort
        && protocol == flow.protocol
        && hasAddressesOf(flow);
  }

  @Override
  public int hashCode() {
    return (source.hashCode() * 31 + destination.hashCode()) * 31
        + (sourcePort << 16 | destinationPort);
  }

  @Override
  public String toString() {
    return Protocols.name(protocol)
        + " "
        + end(source, sourcePort)
        + " > "
        + end(destination, destinationPort);
  }

  private String end(Ip address, int port) {
    if (!Protocols.hasPorts(protocol)) {
      return address.toString();
    }
    return (address.v6() ? "[" + address + "]" : address.toString()) + ":" + port;
  }
}
