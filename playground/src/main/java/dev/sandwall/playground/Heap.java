package dev.sandwall.playground;

/**
 * Keeps the heap near the size of what is live. For large arrays the JVM grows the heap sooner than
 * collect it, so big requests would take gigabytes. A fixed maximum would stop that too, but would
 * run out for an operator who raises the limits.
 */
final class Heap {
  private static final long SLACK = 40 << 20;

  private long live;

  /** Cheap unless garbage has piled up, which small requests never cause. */
  synchronized void trim() {
    long used = used();
    live = Math.min(live, used);
    if (used > live + Math.max(SLACK, live / 4)) {
      System.gc();
      live = used();
    }
  }

  private static long used() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
