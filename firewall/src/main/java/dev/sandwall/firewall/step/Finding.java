package dev.sandwall.firewall.step;

import dev.sandwall.firewall.traffic.Evidence;

/**
 * Packets of a step that fared alike.
 *
 * @param subject which packets, in words
 * @param outcome what became of them, such as DROP, blocked or leaked
 * @param evidence that of the first
 */
public record Finding(String subject, int count, String outcome, Evidence evidence) {}
