package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Ethernet;
import dev.sandwall.firewall.network.Network;
import dev.sandwall.firewall.network.Segment;
import dev.sandwall.linux.pcap.PcapFilter;
import dev.sandwall.linux.socket.PacketSocket;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/** Writes every frame of one interface, but our canaries and markers, to a classic pcap file. */
final class Recording implements AutoCloseable {
  // The file's byte order is whichever its magic number is written in.
  private static final int MAGIC = 0xa1b2c3d4;
  private static final int VERSION_2_4 = 0x0002_0004;
  private static final int LINKTYPE_ETHERNET = 1;
  private static final int LINKTYPE_RAW = 101;

  private final Path file;
  private final Tap tap;
  private final DataOutputStream out;

  Recording(Network network, Segment segment, Path file) {
    this.file = file;
    tap = new Tap(network, segment, null, Tap.BUFFER_BYTES);
    try {
      out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
      write(MAGIC, VERSION_2_4, 0, 0, PcapFilter.SNAP_LENGTH);
      write(segment.isTunnel() ? LINKTYPE_RAW : LINKTYPE_ETHERNET);
    } catch (IOException e) {
      tap.close();
      throw failure(InputFiles.reason(e));
    }
  }

  void drain() {
    tap.drain(this::write);
  }

  @Override
  public void close() {
    try (tap;
        out) {
      drain();
      if (tap.dropped() > 0) {
        throw failure("the kernel dropped " + tap.dropped() + " frame(s)");
      }
    } catch (IOException e) {
      throw failure(InputFiles.reason(e));
    }
  }

  private void write(PacketSocket.Frame frame) {
    if (frame.etherType() == Ethernet.EXPERIMENT) {
      return;
    }
    Instant now = Instant.now();
    int length = frame.bytes().length;
    try {
      write((int) now.getEpochSecond(), now.getNano() / 1000, length, length);
      out.write(frame.bytes());
    } catch (IOException e) {
      throw failure(InputFiles.reason(e));
    }
  }

  private void write(int... words) throws IOException {
    for (int word : words) {
      out.writeInt(word);
    }
  }

  private SandwallException failure(String why) {
    return new SandwallException(Problem.Kind.SETUP, "cannot write " + file + ": " + why, null);
  }
}
