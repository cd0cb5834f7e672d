package dev.sandwall.ruby;

/**
 * A process's memory in bytes, as the kernel accounts it.
 *
 * @param owned anonymous pages, in memory or swapped out, and the page tables that map them
 */
record Footprint(long addressSpace, long peakResident, long owned) {}
