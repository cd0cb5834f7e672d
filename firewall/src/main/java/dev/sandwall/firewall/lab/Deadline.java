package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import java.math.BigDecimal;
import java.time.Duration;

/** The moment at which a lab's time is up. */
public final class Deadline {
  private final Duration limit;
  private final long start = System.nanoTime();

  Deadline(Duration limit) {
    this.limit = limit;
  }

  public static Problem exceeded(Duration limit) {
    String seconds = BigDecimal.valueOf(limit.toNanos(), 9).stripTrailingZeros().toPlainString();
    return new Problem(
        Problem.Kind.TIMEOUT,
        null,
        "the run exceeded " + seconds + "s and was stopped",
        "raise --timeout if it needs longer");
  }

  void check() {
    if (System.nanoTime() - start > limit.toNanos()) {
      throw new SandwallException(exceeded(limit));
    }
  }
}
