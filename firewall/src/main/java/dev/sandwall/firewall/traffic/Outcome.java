package dev.sandwall.firewall.traffic;

import dev.sandwall.firewall.net.Ports;

/**
 * The packets of a sweep that fared alike.
 *
 * @param example the first of them
 */
public record Outcome(Observation example, int count, Ports destinationPorts) {}
