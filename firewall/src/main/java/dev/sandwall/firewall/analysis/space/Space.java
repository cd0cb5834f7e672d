package dev.sandwall.firewall.analysis.space;

import static dev.sandwall.firewall.analysis.space.Bdd.FALSE;
import static dev.sandwall.firewall.analysis.space.Bdd.TRUE;

import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All packets of one family. A value that depends on the packet is a vector: for each of its bits,
 * highest first, the set of packets in which that bit is 1.
 */
public final class Space {
  /** About 400 MiB of tables. */
  private static final int MOST_NODES = 1 << 24;

  private final boolean v6;
  private final Bdd bdd;
  private final int[] starts = new int[Field.values().length + 1];
  private final int[][] vectors = new int[Field.values().length][];

  public Space(boolean v6) {
    this.v6 = v6;
    for (Field field : Field.values()) {
      starts[field.index() + 1] = start(field) + field.width(v6);
    }
    int[] groups = new int[starts[starts.length - 1]];
    for (Field field : Field.values()) {
      Arrays.fill(groups, start(field), end(field), 1 << field.index());
    }
    bdd = new Bdd(groups, MOST_NODES);
    for (Field field : Field.values()) {
      vectors[field.index()] = new int[field.width(v6)];
      Arrays.setAll(vectors[field.index()], i -> bdd.node(start(field) + i, FALSE, TRUE));
    }
  }

  public static int[] constant(byte... bytes) {
    int[] bits = new int[8 * bytes.length];
    for (int i = 0; i < bits.length; i++) {
      bits[i] = bit(bytes, i) ? TRUE : FALSE;
    }
    return bits;
  }

  public static int[] constant(long value, int width) {
    int[] bits = new int[width];
    for (int i = 0; i < width; i++) {
      bits[i] = (int) (value >>> (width - 1 - i)) & 1;
    }
    return bits;
  }

  /** The bytes of a vector that is the same for all packets, or else null. */
  public static byte @Nullable [] bytesOf(int[] vector) {
    byte[] bytes = new byte[vector.length / 8];
    for (int i = 0; i < vector.length; i++) {
      if (vector[i] != TRUE && vector[i] != FALSE) {
        return null;
      }
      bytes[i / 8] |= (byte) (vector[i] << (7 - i % 8));
    }
    return bytes;
  }

  /** The vector in the other byte order. */
  public static int[] swapped(int[] vector) {
    int[] swapped = new int[vector.length];
    for (int i = 0; i < vector.length; i += 8) {
      System.arraycopy(vector, i, swapped, vector.length - 8 - i, 8);
    }
    return swapped;
  }

  public boolean v6() {
    return v6;
  }

  public Bdd bdd() {
    return bdd;
  }

  /** The field as it was sent. The array is shared, and must not be changed. */
  public int[] vector(Field field) {
    return vectors[field.index()];
  }

  /** The packets whose field has one of the values. */
  public int is(Field field, long... values) {
    int set = FALSE;
    for (long value : values) {
      set = bdd.or(set, between(vector(field), value, value));
    }
    return set;
  }

  public int between(int[] vector, long first, long last) {
    return between(vector, constant(first, vector.length), constant(last, vector.length));
  }

  /** The bounds are constant vectors, at least as long as the vector. */
  public int between(int[] vector, int[] first, int[] last) {
    int shared = 0;
    while (shared < vector.length && first[shared] == last[shared]) {
      shared++;
    }
    int atLeast = TRUE;
    int atMost = TRUE;
    for (int i = vector.length - 1; i >= shared; i--) {
      atLeast = first[i] == TRUE ? bdd.and(vector[i], atLeast) : bdd.or(vector[i], atLeast);
      atMost = last[i] == TRUE ? bdd.choose(vector[i], atMost, TRUE) : bdd.minus(atMost, vector[i]);
    }
    return startingWith(vector, first, shared, bdd.and(atLeast, atMost));
  }

  public int within(int[] address, Cidr prefix) {
    return startingWith(address, constant(prefix.address().bytes()), prefix.prefixLength(), TRUE);
  }

  public int startsWith(int[] vector, byte[] bytes) {
    return startingWith(vector, constant(bytes), 8 * bytes.length, TRUE);
  }

  public int equalTo(int[] address, Ip ip) {
    return within(address, new Cidr(ip, ip.bits()));
  }

  /** One vector for the packets of a set, and another for the rest. */
  public int[] choose(int set, int[] yes, int[] no) {
    int[] chosen = new int[no.length];
    Arrays.setAll(chosen, i -> bdd.choose(set, yes[i], no[i]));
    return chosen;
  }

  /** The set with any value allowed in some fields. */
  public int forget(int set, Field... fields) {
    return bdd.forget(set, mask(fields));
  }

  /** The values that one field has in a set. */
  public int project(int set, Field field) {
    return bdd.forget(set, mask(Field.values()) & ~mask(field));
  }

  /** A number that is equal for sets which depend on the same of these fields. */
  public int dependence(int set, Field... fields) {
    return bdd.groups(set) & mask(fields);
  }

  public @Nullable BitSet find(Region region, BitSet preferred) {
    return region.set() == FALSE ? null : Search.find(bdd, region, preferred);
  }

  public boolean isEmpty(Region region) {
    return find(region, new BitSet()) == null;
  }

  /**
   * What two regions share; null if that is nothing. What the other cannot send, nor can the one.
   */
  public @Nullable Region common(Region one, Region other) {
    int outside = bdd.not(other.set());
    if (bdd.implies(one.set(), outside)) {
      return null;
    }
    List<Integer> taken =
        Stream.concat(one.taken().stream(), other.taken().stream().skip(1)).distinct().toList();
    return isEmpty(new Region(one.set(), taken).less(outside))
        ? null
        : new Region(bdd.and(one.set(), other.set()), taken);
  }

  public boolean contains(Region region, BitSet packet) {
    return bdd.contains(region.set(), packet)
        && region.taken().stream().noneMatch(other -> bdd.contains(other, packet));
  }

  public void write(BitSet packet, Field field, int[] constant) {
    for (int i = 0; i < constant.length; i++) {
      packet.set(start(field) + i, constant[i] == TRUE);
    }
  }

  public void write(BitSet packet, Field field, long value) {
    write(packet, field, constant(value, field.width(v6)));
  }

  /** A field's value; of an IPv6 address, the second half. */
  public long read(BitSet packet, Field field) {
    return read(packet, start(field), end(field));
  }

  public Ip address(BitSet packet, Field field) {
    return new Ip(v6, v6 ? read(packet, start(field), start(field) + 64) : 0, read(packet, field));
  }

  int start(Field field) {
    return starts[field.index()];
  }

  int end(Field field) {
    return starts[field.index() + 1];
  }

  private int startingWith(int[] vector, int[] constant, int length, int rest) {
    int set = rest;
    for (int i = length - 1; i >= 0 && set != FALSE; i--) {
      set = constant[i] == TRUE ? bdd.and(vector[i], set) : bdd.minus(set, vector[i]);
    }
    return set;
  }

  private static long read(BitSet packet, int from, int to) {
    long value = 0;
    for (int i = from; i < to; i++) {
      value = value << 1 | (packet.get(i) ? 1 : 0);
    }
    return value;
  }

  private static int mask(Field... fields) {
    int mask = 0;
    for (Field field : fields) {
      mask |= 1 << field.index();
    }
    return mask;
  }

  static boolean bit(byte[] bytes, int index) {
    return (bytes[index / 8] >> (7 - index % 8) & 1) != 0;
  }
}
