package dev.sandwall.firewall.oracle;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.rules.Ruleset;
import dev.sandwall.linux.netlink.NetlinkSocket;
import dev.sandwall.linux.nft.TraceMessage;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * Watches every packet inside the firewall, and proves that it saw them all.
 *
 * <p>The proof is a canary: a frame sent behind the packets, from the same processor, that our
 * first chain traces and drops. Once its trace is read, so are theirs, and it has touched nothing
 * of the user's.
 */
public final class Oracle implements AutoCloseable {
  // Not the first byte of an IP or ARP header.
  private static final byte[] MAGIC = "SANDWALL".getBytes(US_ASCII);

  private final TraceReader reader;
  private final Probes probes;
  private final JourneyAssembler assembler;
  private final Duration patience;
  private byte[] awaited = {};
  private boolean canarySeen;
  private long canariesSent;
  private long messages;
  private int longestTrace = 1;

  /**
   * Installs the probes and starts to read, in the calling thread's namespace.
   *
   * @param netfilterSocket owns our tables from now on
   */
  public Oracle(
      NetlinkSocket netfilterSocket,
      List<String> devices,
      IntFunction<String> interfaceNames,
      TraceSettings settings) {
    probes = new Probes(netfilterSocket, devices);
    assembler = new JourneyAssembler(interfaceNames);
    patience = settings.patience();
    reader = new TraceReader(settings);
  }

  /** A payload that our first chain drops like a canary's, and that proves nothing here. */
  public static byte[] marker(long number) {
    return payload(-number);
  }

  /**
   * Names rules by this ruleset from now on.
   *
   * @param tracesWait whether traces of the one before may be among the next journeys
   */
  public void useRuleset(Ruleset ruleset, boolean tracesWait) {
    assembler.useRuleset(ruleset, tracesWait);
    probes.adaptTo(ruleset);
    // Each rule may match, and each chain end, on a packet's way in and on its answer's way out.
    longestTrace = 2 * (ruleset.ruleCount() + ruleset.chains().size() + Probe.values().length);
  }

  public void expectUnknownRules() {
    assembler.expectUnknownRules();
  }

  /** Whether the firewall's own stack is kept from answering what is delivered to it. */
  public void absorb(boolean on) {
    probes.absorb(on);
  }

  /** How many frames can be sent before their traces must be read. */
  public int framesBetweenReads() {
    return Math.max(1, reader.capacity() / longestTrace);
  }

  /**
   * Sends a canary, and reads traces until its own.
   *
   * @param role what its absence means, such as "readiness"
   * @param path sends a payload towards the firewall as an experimental Ethernet frame
   * @return whether anything else was traced
   */
  public boolean fence(String role, Consumer<byte[]> path) {
    long messagesBefore = messages;
    awaited = payload(++canariesSent);
    canarySeen = false;
    path.accept(awaited);
    long deadline = System.nanoTime() + patience.toNanos();
    boolean more = reader.read(this::accept);
    while (!canarySeen && reader.fault() == null && System.nanoTime() - deadline < 0) {
      if (!more) {
        reader.await(Duration.ofNanos(deadline - System.nanoTime()));
      }
      more = reader.read(this::accept);
    }
    if (!canarySeen) {
      throw failure("the " + role + " canary was never observed");
    }
    requireHealthy();
    return messages > messagesBefore;
  }

  /** Reads some of what waits, so that the kernel's buffer does not fill; true if more may wait. */
  public boolean readAhead() {
    boolean more = reader.read(this::accept);
    requireHealthy();
    return more;
  }

  public boolean awaitTrace(Duration limit) {
    return reader.await(limit);
  }

  public int journeyCount() {
    return assembler.size();
  }

  /** The journeys since this was last asked. They are complete after a fence. */
  public List<Journey> takeJourneys() {
    return assembler.take();
  }

  @Override
  public void close() {
    reader.close();
  }

  private void accept(TraceMessage message) {
    TraceMessage.Packet packet = message.packet();
    if (packet != null && startsWith(packet.network(), MAGIC)) {
      canarySeen |= startsWith(packet.network(), awaited);
    } else {
      messages++;
      assembler.add(message);
    }
  }

  private void requireHealthy() {
    if (reader.fault() != null) {
      throw failure("the trace is incomplete");
    }
  }

  private SandwallException failure(String what) {
    String fault = reader.fault();
    return new SandwallException(
        Problem.Kind.ORACLE,
        fault == null ? what : what + ": " + fault,
        reader.hasOverrun()
            ? "run as root or raise net.core.rmem_max, or make less traffic at once"
            : null);
  }

  private static byte[] payload(long number) {
    return ByteBuffer.allocate(MAGIC.length + Long.BYTES).put(MAGIC).putLong(number).array();
  }

  private static boolean startsWith(byte[] bytes, byte[] start) {
    return bytes.length >= start.length
        && Arrays.equals(bytes, 0, start.length, start, 0, start.length);
  }
}
