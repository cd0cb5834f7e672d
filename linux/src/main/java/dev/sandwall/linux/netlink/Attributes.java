package dev.sandwall.linux.netlink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;

/**
 * A run of netlink attributes, read in place. Asking for one that is absent or too short throws
 * {@link MalformedMessageException}.
 */
public final class Attributes {
  private static final int HEADER_SIZE = 4;
  private static final int TYPE_MASK = 0x3fff;

  /** No attribute that we read has a higher type. */
  private static final int TYPES = 32;

  private final byte[] bytes;
  private final int start;
  private final int end;
  // Where each type's value starts, or 0.
  private final int[] values = new int[TYPES];

  public Attributes(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
    int offset = start;
    while (offset < end) {
      int length = end - offset < HEADER_SIZE ? 0 : littleEndian16(bytes, offset);
      if (length < HEADER_SIZE || length > end - offset) {
        throw new MalformedMessageException("an attribute has a bad length");
      }
      int type = littleEndian16(bytes, offset + 2) & TYPE_MASK;
      if (type < TYPES) {
        values[type] = offset + HEADER_SIZE;
      }
      offset += align(length);
    }
  }

  public boolean has(int type) {
    return values[type] != 0;
  }

  public byte[] bytes(int type) {
    int value = value(type, 0);
    return Arrays.copyOfRange(bytes, value, value + lengthAt(value));
  }

  public String string(int type) {
    return stringAt(value(type, 1));
  }

  public int u8(int type) {
    return (int) bigEndian(type, 1);
  }

  public int u32(int type) {
    return Integer.reverseBytes(be32(type));
  }

  public int be16(int type) {
    return (int) bigEndian(type, 2);
  }

  public int be32(int type) {
    return (int) bigEndian(type, 4);
  }

  public long be64(int type) {
    return bigEndian(type, 8);
  }

  public Attributes nested(int type) {
    return nestedAt(value(type, 0));
  }

  /** Reads these attributes as a list, each holding attributes of its own. */
  public List<Attributes> elements() {
    return list(this::nestedAt);
  }

  /** Reads these attributes as a list of strings. */
  public List<String> strings() {
    return list(this::stringAt);
  }

  private <T> List<T> list(IntFunction<T> element) {
    var elements = new ArrayList<T>();
    for (int value = start + HEADER_SIZE; value <= end; value += align(lengthAt(value)) + 4) {
      elements.add(element.apply(value));
    }
    return elements;
  }

  private String stringAt(int value) {
    return new String(bytes, value, Math.max(0, lengthAt(value) - 1), UTF_8);
  }

  static int align(int length) {
    return (length + 3) & ~3;
  }

  static int littleEndian16(byte[] bytes, int offset) {
    return (bytes[offset] & 0xff) | (bytes[offset + 1] & 0xff) << 8;
  }

  private Attributes nestedAt(int value) {
    return new Attributes(bytes, value, value + lengthAt(value));
  }

  private long bigEndian(int type, int size) {
    int value = value(type, size);
    long number = 0;
    for (int i = 0; i < size; i++) {
      number = number << 8 | (bytes[value + i] & 0xff);
    }
    return number;
  }

  private int value(int type, int leastLength) {
    int value = values[type];
    if (value == 0 || lengthAt(value) < leastLength) {
      throw new MalformedMessageException("attribute " + type + " is absent or too short");
    }
    return value;
  }

  private int lengthAt(int value) {
    return littleEndian16(bytes, value - HEADER_SIZE) - HEADER_SIZE;
  }
}
