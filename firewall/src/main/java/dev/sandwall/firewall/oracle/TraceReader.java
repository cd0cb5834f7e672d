package dev.sandwall.firewall.oracle;

import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.netlink.MalformedMessageException;
import dev.sandwall.linux.netlink.NetlinkSocket;
import dev.sandwall.linux.nft.TraceMessage;
import dev.sandwall.linux.socket.MessageVector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the kernel's trace messages, and keeps account of every one that it could not. */
final class TraceReader implements AutoCloseable {
  /** The most that one message takes of the socket's buffer, with the kernel's bookkeeping. */
  private static final int BYTES_PER_MESSAGE = 2304;

  private static final String CLEAN_STOP = "stopped";

  private final NetlinkSocket socket;
  private final TraceSettings settings;
  private final int capacity;
  private int notUnderstood;
  private @Nullable String firstPuzzle;
  private int overruns;
  private @Nullable String ending;

  /** Subscribes, in the calling thread's namespace. */
  TraceReader(TraceSettings settings) {
    this.settings = settings;
    socket = new NetlinkSocket(NetlinkSocket.NETLINK_NETFILTER);
    capacity = socket.socket().growReceiveBuffer(settings.bufferBytes()) / BYTES_PER_MESSAGE;
    socket.subscribe(TraceMessage.NFNLGRP_NFTRACE);
  }

  /** How many messages can wait unread. */
  int capacity() {
    return capacity;
  }

  /** Passes on some of the waiting messages, and says whether more may wait. */
  boolean read(Consumer<TraceMessage> consumer) {
    if (ending != null) {
      return false;
    }
    try {
      List<byte[]> datagrams = MessageVector.receive(socket.socket());
      for (byte[] datagram : datagrams) {
        for (byte[] seen : settings.tamper().apply(datagram)) {
          decode(seen, consumer);
        }
      }
      return datagrams.size() == MessageVector.CAPACITY;
    } catch (RuntimeException e) {
      if (e instanceof SyscallException refusal && refusal.errno() == Errno.ENOBUFS) {
        overruns++;
      } else {
        ending = String.valueOf(e.getMessage());
      }
      return false;
    }
  }

  boolean await(Duration limit) {
    return Descriptor.awaitReadable(List.of(socket.socket().descriptor()), limit);
  }

  /** All that has gone wrong, in words; null if nothing has. */
  @Nullable String fault() {
    boolean died = ending != null && !ending.equals(CLEAN_STOP);
    if (notUnderstood == 0 && overruns == 0 && !died) {
      return null;
    }
    var faults = new ArrayList<String>();
    if (notUnderstood > 0) {
      faults.add(notUnderstood + " trace message(s) were not understood (" + firstPuzzle + ")");
    }
    if (overruns > 0) {
      faults.add("trace messages were lost: their buffer overran " + overruns + " time(s)");
    }
    if (died) {
      faults.add("the trace reader ended early: " + ending);
    }
    return String.join("; ", faults);
  }

  boolean hasOverrun() {
    return overruns > 0;
  }

  @Override
  public void close() {
    if (ending == null) {
      ending = CLEAN_STOP;
    }
    socket.close();
  }

  private void decode(byte[] datagram, Consumer<TraceMessage> consumer) {
    try {
      consumer.accept(TraceMessage.decode(datagram));
    } catch (MalformedMessageException e) {
      firstPuzzle = notUnderstood++ == 0 ? e.getMessage() : firstPuzzle;
    }
  }
}
