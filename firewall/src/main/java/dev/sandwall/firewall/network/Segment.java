package dev.sandwall.firewall.network;

import dev.sandwall.firewall.net.Mac;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.linux.socket.PacketSocket;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of the firewall's interfaces, and all that is plugged into it. */
public final class Segment {
  /** A host, with its namespace and its one interface. */
  public record Member(Host host, Node node, Port port) {}

  private final Port port;
  private final Wire wire;
  private final List<Member> members;
  final Node farNode;
  final int farIndex;
  boolean up = true;

  Segment(Port port, Node farNode, int farIndex, Wire wire, List<Member> members) {
    this.port = port;
    this.farNode = farNode;
    this.farIndex = farIndex;
    this.wire = wire;
    this.members = members;
  }

  /** The firewall's end. */
  public Port port() {
    return port;
  }

  public Wire wire() {
    return wire;
  }

  public List<Member> members() {
    return members;
  }

  public boolean isUp() {
    return up;
  }

  public boolean isTunnel() {
    return port.link().tunnel();
  }

  /** The host that a frame from the firewall is addressed to; for a group, the first. */
  public @Nullable Member receiverOf(PacketSocket.Frame frame) {
    for (Member member : members) {
      Mac to = isTunnel() ? member.port.mac() : Mac.destinationOf(frame.bytes());
      if (to.equals(member.port.mac()) || !to.isUnicast()) {
        return member;
      }
    }
    return null;
  }
}
