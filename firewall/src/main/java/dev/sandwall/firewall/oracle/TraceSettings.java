package dev.sandwall.firewall.oracle;

import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/**
 * How traces are read.
 *
 * @param bufferBytes how much the kernel may queue; without root it allows net.core.rmem_max
 * @param patience how long a canary may take, which on a working machine is no time at all
 * @param tamper what the reader sees for each message, so that tests can break the oracle
 */
public record TraceSettings(
    int bufferBytes, Duration patience, Function<byte[], List<byte[]>> tamper) {

  public static final TraceSettings DEFAULT =
      new TraceSettings(256 << 20, Duration.ofSeconds(10), List::of);

  /** Settings under which the decoder understands nothing. */
  public static final TraceSettings BLIND =
      new TraceSettings(
          DEFAULT.bufferBytes, DEFAULT.patience, message -> List.of(new byte[message.length]));
}
