package dev.sandwall.cli;

import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.report.Explanation;
import dev.sandwall.firewall.report.Palette;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Runs tests again, in this process, whenever a file that they read is saved. */
final class Watching {
  /** An editor saves in several steps, which are over once nothing has happened for this long. */
  private static final Duration QUIET = Duration.ofMillis(30);

  /**
   * Files that a run may come to read. Others, such as a log of this output, must not start one.
   */
  private static final Pattern INPUT =
      Pattern.compile("(?i)[^.#].*\\.(ya?ml|nft|conf|rules|v[46]|ip6?tables|ipset|rb)");

  /** One run, which tells of the files that it read and returns its exit code. */
  interface Run {
    int once(Consumer<Set<Path>> files) throws IOException;
  }

  private final WatchService service;
  private final Set<Path> files = new HashSet<>();

  private Watching(WatchService service) {
    this.service = service;
  }

  /** Goes on until interrupted, and returns the last run's exit code. */
  static int run(Terminal terminal, List<Path> paths, Run run) throws IOException {
    try (WatchService service = FileSystems.getDefault().newWatchService()) {
      var watching = new Watching(service);
      watching.add(paths);
      // Bad usage shows in the first run, and no save can mend it.
      int exit = run.once(watching::add);
      while (true) {
        terminal.err().println("Watching for changes; Ctrl-C ends.");
        if (!watching.awaitSave()) {
          return exit;
        }
        terminal.out().print(terminal.interactive() ? "\033[H\033[2J" : "\n");
        try {
          exit = run.once(watching::add);
        } catch (SandwallException e) {
          terminal
              .err()
              .print("sandwall: " + new Explanation(Palette.PLAIN, false).problem(e.problem(), 0));
          exit = ExitCode.of(e.problem());
        }
      }
    }
  }

  // Directories are watched, since editors replace a file rather than write it.
  private void add(Collection<Path> paths) {
    for (Path path : paths) {
      if (Files.exists(path)) {
        try {
          register(path.toRealPath());
        } catch (IOException e) {
          throw SandwallException.badInput("cannot watch " + path + ": " + InputFiles.reason(e));
        }
      }
    }
  }

  private void register(Path path) throws IOException {
    files.add(path);
    (Files.isDirectory(path) ? path : InputFiles.directoryOf(path))
        .register(
            service,
            StandardWatchEventKinds.ENTRY_CREATE,
            StandardWatchEventKinds.ENTRY_MODIFY,
            StandardWatchEventKinds.ENTRY_DELETE);
  }

  /** False if interrupted. */
  private boolean awaitSave() {
    try {
      boolean saved = false;
      while (!saved) {
        saved = concernsInput(service.take());
      }
      long quietAt = System.nanoTime() + QUIET.toNanos();
      for (long left = QUIET.toNanos(); left > 0; left = quietAt - System.nanoTime()) {
        WatchKey key = service.poll(left, TimeUnit.NANOSECONDS);
        if (key != null && concernsInput(key)) {
          quietAt = System.nanoTime() + QUIET.toNanos();
        }
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private boolean concernsInput(WatchKey key) {
    boolean concerns = false;
    for (WatchEvent<?> event : key.pollEvents()) {
      // An event with no name says that some were lost.
      concerns |=
          !(event.context() instanceof Path name)
              || INPUT.matcher(name.toString()).matches()
              || files.contains(((Path) key.watchable()).resolve(name));
    }
    key.reset();
    return concerns;
  }
}
