package dev.sandwall.linux.pcap;

import dev.sandwall.linux.Memory;
import dev.sandwall.linux.NativeFunction;
import dev.sandwall.linux.NativeLibrary;
import dev.sandwall.linux.Scratch;
import dev.sandwall.linux.socket.Socket;
import java.nio.ByteBuffer;

/** An expression in pcap syntax, compiled by libpcap to classic BPF. */
public final class PcapFilter {
  /** More than any frame, so that none is cut. */
  public static final int SNAP_LENGTH = 262_144;

  // pcap/dlt.h, linux/filter.h and linux/if_packet.h
  private static final int DLT_EN10MB = 1;
  private static final int DLT_RAW = 12;
  private static final int PCAP_NETMASK_UNKNOWN = -1;
  private static final int INSTRUCTION_SIZE = 8;
  private static final int LOAD_WORD = 0x20;
  private static final int JUMP_IF_EQUAL = 0x15;
  private static final int RETURN = 0x06;
  private static final int SKF_AD_PROTOCOL = -0x1000;
  private static final int SKF_AD_PKTTYPE = -0x1000 + 4;
  private static final int PACKET_OUTGOING = 4;

  private static final NativeLibrary LIBRARY =
      NativeLibrary.named("libpcap.so.0.8", "libpcap.so.1");
  private static final NativeFunction OPEN_DEAD = LIBRARY.function("pcap_open_dead");
  private static final NativeFunction COMPILE = LIBRARY.function("pcap_compile");
  private static final NativeFunction GET_ERROR = LIBRARY.function("pcap_geterr");
  private static final NativeFunction FREE_CODE = LIBRARY.function("pcap_freecode");
  private static final NativeFunction CLOSE = LIBRARY.function("pcap_close");
  private static final NativeFunction BPF_FILTER = LIBRARY.function("bpf_filter");

  private final byte[] instructions;

  private PcapFilter(byte[] instructions) {
    this.instructions = instructions;
  }

  /**
   * Compiles for Ethernet frames, or for bare IP packets.
   *
   * @throws IllegalArgumentException with libpcap's message
   */
  public static PcapFilter compile(String expression, boolean ethernet) {
    long handle = OPEN_DEAD.call(ethernet ? DLT_EN10MB : DLT_RAW, SNAP_LENGTH);
    try (var scratch = new Scratch()) {
      Memory program = scratch.allocate(16);
      long text = scratch.string(expression);
      if (COMPILE.callInt(handle, program.address(), text, 1, PCAP_NETMASK_UNKNOWN) != 0) {
        throw new IllegalArgumentException(Memory.stringAt(GET_ERROR.call(handle)));
      }
      int size = program.getInt(0) * INSTRUCTION_SIZE;
      byte[] instructions = Memory.at(program.getLong(8), size).getBytes(0, size);
      FREE_CODE.call(program.address());
      return new PcapFilter(instructions);
    } finally {
      CLOSE.call(handle);
    }
  }

  /** Runs the filter here, not in the kernel. */
  public boolean matches(byte[] frame) {
    try (var scratch = new Scratch()) {
      long program = scratch.bytes(instructions);
      return BPF_FILTER.callInt(program, scratch.bytes(frame), frame.length, frame.length) != 0;
    }
  }

  /** A program for the kernel: outgoing frames that match, and all frames of one EtherType. */
  public byte[] outgoingOr(int etherType) {
    byte[] bytes = new byte[6 * INSTRUCTION_SIZE + instructions.length];
    ByteBuffer program = Socket.struct(bytes);
    add(program, LOAD_WORD, 0, 0, SKF_AD_PROTOCOL);
    add(program, JUMP_IF_EQUAL, 0, 1, etherType);
    add(program, RETURN, 0, 0, SNAP_LENGTH);
    add(program, LOAD_WORD, 0, 0, SKF_AD_PKTTYPE);
    add(program, JUMP_IF_EQUAL, 1, 0, PACKET_OUTGOING);
    add(program, RETURN, 0, 0, 0);
    program.put(instructions);
    return bytes;
  }

  private static void add(ByteBuffer program, int code, int skipIfTrue, int skipIfFalse, int k) {
    program.putShort((short) code).put((byte) skipIfTrue).put((byte) skipIfFalse).putInt(k);
  }
}
