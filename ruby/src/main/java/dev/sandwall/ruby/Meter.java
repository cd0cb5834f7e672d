package dev.sandwall.ruby;

import dev.sandwall.linux.child.ProcessRef;
import java.time.Duration;

/** Measures a guest from the moment that it gets its script. One thread samples; any may read. */
final class Meter {
  // The prelude's watchdog works a little even while the script does nothing.
  private static final int IDLE_SHARE = 25;

  private final Guest guest;
  private final Request request;
  private final long memoryLimit;
  private final long startNanos = System.nanoTime();
  private volatile long peakResident;
  private volatile long pausedNanos;
  private long sampleNanos = startNanos;
  private long sampleCpuNanos;

  Meter(Guest guest, Request request) {
    this.guest = guest;
    this.request = request;
    this.memoryLimit = request.limits().memoryBytes() + Guest.PRELUDE_BYTES;
    this.peakResident = guest.bootFootprint().peakResident();
  }

  /**
   * Takes a sample; false if the guest holds more memory than it may. RLIMIT_AS sees neither page
   * tables nor the use of address space that the interpreter reserved at its start.
   */
  boolean sampleMemory() {
    Footprint now = ProcessStatus.of(guest.process().pid()).footprint();
    peakResident = Math.max(peakResident, now.peakResident());
    return now.owned() - guest.bootFootprint().owned() <= memoryLimit;
  }

  /**
   * Takes the time since the last sample off the clock, if the script spent it waiting for input.
   * The guest's word for that counts only while the kernel agrees that it was idle.
   */
  void sampleInputWait(boolean inputIsDue) {
    long now = System.nanoTime();
    long cpu = cpuTime().toNanos();
    long interval = now - sampleNanos;
    if (inputIsDue && guest.reports().isReading() && cpu - sampleCpuNanos < interval / IDLE_SHARE) {
      pausedNanos = Math.min(pausedNanos + interval, request.inputWait().toNanos());
    }
    sampleNanos = now;
    sampleCpuNanos = cpu;
  }

  long nanosLeft() {
    return request.limits().time().toNanos() - elapsedNanos();
  }

  boolean hasStarted() {
    return guest.reports().hasStarted();
  }

  Usage soFar() {
    return usage(cpuTime());
  }

  Usage usage(Duration cpuTime) {
    Reports.Peaks claimed = guest.reports().peaks();
    long possible = guest.bootFootprint().addressSpace() + memoryLimit;
    return new Usage(
        Math.ceilDiv(elapsedNanos(), 1_000_000),
        Math.max(0, cpuTime.toMillis()),
        Math.max(peakResident, Math.min(claimed.memoryBytes(), possible)),
        claimed.objects(),
        claimed.threads());
  }

  private long elapsedNanos() {
    return System.nanoTime() - startNanos - pausedNanos;
  }

  private Duration cpuTime() {
    return ProcessRef.cpuTime(guest.process().pid()).minus(guest.bootCpuTime());
  }
}
