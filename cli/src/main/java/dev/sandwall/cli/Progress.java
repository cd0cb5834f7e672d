package dev.sandwall.cli;

import dev.sandwall.firewall.report.Palette;
import java.time.Duration;

/** One line that is redrawn while work goes on, on a terminal only. */
final class Progress implements AutoCloseable {
  private static final String ERASE_LINE = "\r\033[K";
  private static final long REDRAW_NANOS = Duration.ofMillis(50).toNanos();

  private final Terminal terminal;
  private boolean shown;
  private long drawn;

  Progress(Terminal terminal) {
    this.terminal = terminal;
  }

  /** The colours that suit the terminal, which no-color.org's variable turns off. */
  static Palette palette(Terminal terminal) {
    boolean refused = !System.getenv().getOrDefault("NO_COLOR", "").isEmpty();
    return terminal.interactive() && !refused ? Palette.ANSI : Palette.PLAIN;
  }

  void show(String text) {
    if (terminal.interactive() && (!shown || System.nanoTime() - drawn > REDRAW_NANOS)) {
      terminal.out().print(ERASE_LINE + text);
      shown = true;
      drawn = System.nanoTime();
    }
  }

  /** Makes room for other output. */
  void erase() {
    if (shown) {
      terminal.out().print(ERASE_LINE);
      shown = false;
    }
  }

  @Override
  public void close() {
    erase();
  }
}
