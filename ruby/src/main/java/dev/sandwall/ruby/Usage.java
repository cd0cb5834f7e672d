package dev.sandwall.ruby;

/**
 * What a run has used. The last three are the highest values seen. The guest counts objects and
 * threads itself, so a hostile script can falsify those two.
 *
 * @param memoryBytes resident memory, the interpreter's own included
 * @param objects live objects beyond those that the interpreter started with
 * @param threads the script's threads, its main thread included
 */
public record Usage(long wallMillis, long cpuMillis, long memoryBytes, long objects, int threads) {
  /** The usage of a script that has not started. */
  public static final Usage NONE = new Usage(0, 0, 0, 0, 0);
}
