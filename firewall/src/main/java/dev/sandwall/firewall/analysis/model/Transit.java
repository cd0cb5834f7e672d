package dev.sandwall.firewall.analysis.model;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;

import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.analysis.space.Space;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.rules.Hook;
import dev.sandwall.firewall.rules.Rule;
import java.math.BigInteger;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What the packets on one way through the firewall look like now. Vectors are never changed. */
final class Transit {
  final Stage stage;

  /** For each interface the packets that came in by it, and last those that the firewall sent. */
  final int[] arrivals;

  private final Space space;
  private final Map<Field, int[]> headers;

  int[] source;
  int[] destination;
  int[] sourcePort;
  int[] destinationPort;
  int[] ttl;
  // In the host's byte order, as registers hold them.
  int[] mark = new int[32];
  int[] connectionMark = new int[32];
  int untracked = FALSE;
  Hook hook = Hook.INGRESS;
  boolean fromFirewall;
  boolean looped;
  boolean beforeConntrack;
  boolean destinationTranslated;
  boolean sourceTranslated;
  String translation = "";

  /** The rule that has the best claim so far to have let them pass. */
  @Nullable Rule acceptedBy;

  /** The fields on which the last accepting rule depends. */
  int shape;

  Transit(Wiring wiring, Stage stage) {
    this.stage = stage;
    space = wiring.space;
    headers = stage.headers(space);
    source = header(Field.SOURCE);
    destination = header(Field.DESTINATION);
    sourcePort = header(Field.SOURCE_PORT);
    destinationPort = header(Field.DESTINATION_PORT);
    ttl = header(Field.TTL);
    arrivals =
        stage.returns()
            ? wiring.exits(source)
            : IntStream.rangeClosed(0, wiring.self).map(i -> space.is(Field.SENDER, i)).toArray();
  }

  Transit(Transit other) {
    stage = other.stage;
    arrivals = other.arrivals;
    space = other.space;
    headers = other.headers;
    source = other.source;
    destination = other.destination;
    sourcePort = other.sourcePort;
    destinationPort = other.destinationPort;
    ttl = other.ttl;
    mark = other.mark;
    connectionMark = other.connectionMark;
    untracked = other.untracked;
    hook = other.hook;
    fromFirewall = other.fromFirewall;
    looped = other.looped;
    beforeConntrack = other.beforeConntrack;
    destinationTranslated = other.destinationTranslated;
    sourceTranslated = other.sourceTranslated;
    translation = other.translation;
    acceptedBy = other.acceptedBy;
    shape = other.shape;
  }

  /** A field as it was sent. */
  int[] header(Field field) {
    return headers.getOrDefault(field, space.vector(field));
  }

  boolean isRouted() {
    return hook != Hook.INGRESS && hook != Hook.PREROUTING && hook != Hook.INPUT;
  }

  /** A copy whose destination or source has been rewritten. What is null stays as it is. */
  Transit translated(boolean toDestination, int @Nullable [] address, int @Nullable [] port) {
    var next = new Transit(this);
    if (toDestination) {
      next.destinationTranslated = true;
      next.destination = address == null ? destination : address;
      next.destinationPort = port == null ? destinationPort : port;
    } else {
      next.sourceTranslated = true;
      next.source = address == null ? source : address;
    }
    byte[] addressBytes = address == null ? null : Space.bytesOf(address);
    byte[] portBytes = port == null ? null : Space.bytesOf(port);
    String target =
        (addressBytes == null ? "" : " to " + Ip.of(addressBytes))
            + (portBytes == null ? "" : " port " + new BigInteger(1, portBytes));
    String words =
        toDestination ? "dnat" + target : address == null ? "masquerade" : "snat" + target;
    next.translation = translation.isEmpty() ? words : translation + ", " + words;
    return next;
  }
}
