package dev.sandwall.firewall.net;

import dev.sandwall.firewall.SandwallException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;

/** Ports in the order given, kept as ranges so that a wide one costs no memory. */
public record Ports(List<Range> ranges) {
  public static final Ports NONE = new Ports(List.of());

  /** From the first port to the last, both included. */
  public record Range(int first, int last) {
    public Range {
      if (first < 1 || last > 65535 || first > last) {
        throw notPorts(first == last ? String.valueOf(first) : first + "-" + last);
      }
    }

    /** Parses "80" or "1-1024". */
    public static Range parse(String text) {
      int dash = text.indexOf('-');
      try {
        int first = Integer.parseInt((dash < 0 ? text : text.substring(0, dash)).strip());
        return new Range(
            first, dash < 0 ? first : Integer.parseInt(text.substring(dash + 1).strip()));
      } catch (NumberFormatException e) {
        throw notPorts(text);
      }
    }

    @Override
    public String toString() {
      return first == last ? String.valueOf(first) : first + "-" + last;
    }
  }

  public Ports {
    ranges = List.copyOf(ranges);
  }

  public static Ports of(int... ports) {
    var ranges = new ArrayList<Range>();
    for (int port : ports) {
      ranges.add(new Range(port, port));
    }
    return new Ports(ranges);
  }

  public static Ports range(int first, int last) {
    return new Ports(List.of(new Range(first, last)));
  }

  /** The ports whose bits are set, in rising order. */
  public static Ports of(BitSet ports) {
    var ranges = new ArrayList<Range>();
    for (int first = ports.nextSetBit(1); first > 0; ) {
      int end = ports.nextClearBit(first);
      ranges.add(new Range(first, end - 1));
      first = ports.nextSetBit(end);
    }
    return new Ports(ranges);
  }

  /** These ports less the others, in rising order. */
  public Ports except(Ports others) {
    var ports = new BitSet();
    ranges.forEach(range -> ports.set(range.first, range.last + 1));
    others.ranges.forEach(range -> ports.clear(range.first, range.last + 1));
    return of(ports);
  }

  public boolean isEmpty() {
    return ranges.isEmpty();
  }

  public long size() {
    long size = 0;
    for (Range range : ranges) {
      size += range.last - range.first + 1;
    }
    return size;
  }

  public boolean contains(int port) {
    return ranges.stream().anyMatch(range -> range.first <= port && port <= range.last);
  }

  public int[] toArray() {
    int[] ports = new int[Math.toIntExact(size())];
    int next = 0;
    for (Range range : ranges) {
      for (int port = range.first; port <= range.last; port++) {
        ports[next++] = port;
      }
    }
    return ports;
  }

  @Override
  public String toString() {
    var text = new StringJoiner(", ");
    ranges.forEach(range -> text.add(range.toString()));
    return text.toString();
  }

  private static SandwallException notPorts(String text) {
    return SandwallException.badInput(
        "\"" + text + "\" is not a port or a range of ports",
        "ports are 1 to 65535; write a range as \"1-1024\" and a list as [80, 443]");
  }
}
