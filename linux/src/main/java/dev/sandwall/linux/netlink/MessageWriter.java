package dev.sandwall.linux.netlink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * Writes netlink messages, one behind the other, as linux/netlink.h lays them out. Plain numbers
 * are little-endian, as on both supported machines; netfilter wants big-endian ones.
 */
public final class MessageWriter {
  public static final int NLM_F_ACK = 0x4;
  public static final int NLM_F_REPLACE = 0x100;
  public static final int NLM_F_EXCL = 0x200;
  public static final int NLM_F_DUMP = 0x300;
  public static final int NLM_F_CREATE = 0x400;
  public static final int NLM_F_APPEND = 0x800;
  private static final int NLM_F_REQUEST = 1;
  private static final int NLA_F_NESTED = 0x8000;

  private byte[] bytes = new byte[512];
  private int length;
  private int messageStart = -1;
  private final Deque<Integer> nests = new ArrayDeque<>(4);

  /** Ends the message before, if any, and starts one. */
  public MessageWriter message(int type, int flags) {
    endMessage();
    messageStart = length;
    return raw32(0).raw16(type).raw16(NLM_F_REQUEST | flags).raw32(0).raw32(0);
  }

  /** Starts a message of nfnetlink, with its struct nfgenmsg. */
  public MessageWriter netfilterMessage(int type, int flags, int family) {
    return message(type, flags).raw8(family).raw8(0).raw16(0);
  }

  public MessageWriter raw8(int value) {
    reserve(1);
    bytes[length++] = (byte) value;
    return this;
  }

  public MessageWriter raw16(int value) {
    return raw8(value).raw8(value >> 8);
  }

  public MessageWriter raw32(int value) {
    return raw16(value).raw16(value >> 16);
  }

  public MessageWriter bytes(int type, byte[] value) {
    raw16(value.length + 4).raw16(type);
    int padded = Attributes.align(value.length);
    reserve(padded);
    System.arraycopy(value, 0, bytes, length, value.length);
    length += padded;
    return this;
  }

  public MessageWriter string(int type, String value) {
    byte[] text = value.getBytes(UTF_8);
    return bytes(type, Arrays.copyOf(text, text.length + 1));
  }

  public MessageWriter u32(int type, int value) {
    return raw16(8).raw16(type).raw32(value);
  }

  public MessageWriter be32(int type, int value) {
    return u32(type, Integer.reverseBytes(value));
  }

  /** Starts an attribute that holds all that is written until {@link #end}. */
  public MessageWriter nest(int type) {
    nests.push(length);
    return raw16(0).raw16(type | NLA_F_NESTED);
  }

  public MessageWriter end() {
    int start = nests.pop();
    patch(start, length - start, 2);
    return this;
  }

  public byte[] toBytes() {
    endMessage();
    return Arrays.copyOf(bytes, length);
  }

  private void endMessage() {
    if (messageStart >= 0) {
      patch(messageStart, length - messageStart, 4);
    }
  }

  private void patch(int offset, int value, int size) {
    for (int i = 0; i < size; i++) {
      bytes[offset + i] = (byte) (value >> (8 * i));
    }
  }

  private void reserve(int more) {
    if (length + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * (length + more));
    }
  }
}
