package dev.sandwall.firewall.analysis.probe;

import dev.sandwall.firewall.traffic.Packet;
import java.util.BitSet;

/** One packet to send, and its place in its family's space. */
public record Probe(Packet packet, BitSet bits) {}
