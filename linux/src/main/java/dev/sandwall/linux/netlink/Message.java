package dev.sandwall.linux.netlink;

import java.util.ArrayList;
import java.util.List;

/** One received netlink message: a type, a fixed header that the type decides, and attributes. */
public final class Message {
  /** The size of struct nfgenmsg, the fixed header of all netfilter messages. */
  public static final int NETFILTER_HEADER = 4;

  private static final int HEADER_SIZE = 16;

  private final byte[] bytes;
  private final int start;
  private final int end;

  private Message(byte[] bytes, int start, int end) {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
  }

  /** The messages of one datagram. */
  public static List<Message> split(byte[] datagram) {
    var messages = new ArrayList<Message>(1);
    int offset = 0;
    while (offset < datagram.length) {
      int left = datagram.length - offset;
      int length = left < HEADER_SIZE ? 0 : littleEndian32(datagram, offset);
      if (length < HEADER_SIZE || length > left) {
        throw new MalformedMessageException("a message has a bad length");
      }
      messages.add(new Message(datagram, offset, offset + length));
      offset += Attributes.align(length);
    }
    return messages;
  }

  public int type() {
    return Attributes.littleEndian16(bytes, start + 4);
  }

  /** A byte of the fixed header. */
  public int u8(int offset) {
    return bytes[within(offset, 1)] & 0xff;
  }

  /** A number of the fixed header. */
  public int u32(int offset) {
    return littleEndian32(bytes, within(offset, 4));
  }

  /** The attributes behind a fixed header of this size. */
  public Attributes attributes(int headerSize) {
    return new Attributes(bytes, within(headerSize, 0), end);
  }

  private int within(int offset, int size) {
    int position = start + HEADER_SIZE + offset;
    if (position + size > end) {
      throw new MalformedMessageException("a message is too short");
    }
    return position;
  }

  private static int littleEndian32(byte[] bytes, int offset) {
    return Attributes.littleEndian16(bytes, offset)
        | Attributes.littleEndian16(bytes, offset + 2) << 16;
  }
}
