package dev.sandwall.firewall.net;

/** Numbers in network byte order. */
final class Bytes {
  private Bytes() {}

  static long read(byte[] bytes, int offset, int size) {
    long value = 0;
    for (int i = 0; i < size; i++) {
      value = value << 8 | (bytes[offset + i] & 0xff);
    }
    return value;
  }

  static int u8(byte[] bytes, int offset) {
    return bytes[offset] & 0xff;
  }

  static int u16(byte[] bytes, int offset) {
    return (int) read(bytes, offset, 2);
  }

  static void write(byte[] bytes, int offset, int size, long value) {
    for (int i = 0; i < size; i++) {
      bytes[offset + i] = (byte) (value >> (8 * (size - 1 - i)));
    }
  }

  static void write(byte[] bytes, int offset, Ip address) {
    if (address.v6()) {
      write(bytes, offset, 8, address.high());
      write(bytes, offset + 8, 8, address.low());
    } else {
      write(bytes, offset, 4, address.low());
    }
  }
}
