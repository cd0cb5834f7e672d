package dev.sandwall.cli;

import dev.sandwall.playground.Access;
import dev.sandwall.playground.Capacity;
import dev.sandwall.playground.Playground;
import dev.sandwall.ruby.Sandbox;
import dev.sandwall.ruby.SandboxException;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description = "Serve the Ruby playground and its HTTP API.",
    footer = {
      "",
      "A request may lower the limits of a script, never raise them. SIGTERM or",
      "Ctrl+C lets accepted runs finish; a second one stops at once."
    },
    abbreviateSynopsis = true,
    sortOptions = false)
final class ServeCommand implements Callable<Integer> {
  private final Terminal terminal;
  private final Function<String, Runnable> leavingRoot;

  @Mixin private ServeOptions options = new ServeOptions();

  @Option(names = "--user", paramLabel = "USER", description = "Whom root becomes (nobody).")
  private String user = "nobody";

  @Option(names = "--ruby", paramLabel = "PATH", description = "The interpreter (ruby on PATH).")
  private @Nullable Path ruby;

  @Mixin private RubyLimitOptions limits = new RubyLimitOptions();

  @Mixin HelpOption help = new HelpOption();

  ServeCommand(Terminal terminal) {
    this(terminal, ServePrivileges::leavingRoot);
  }

  /** Leaving root cannot be undone, so a test inside a shared JVM does without. */
  ServeCommand(Terminal terminal, Function<String, Runnable> leavingRoot) {
    this.terminal = terminal;
    this.leavingRoot = leavingRoot;
  }

  @Override
  public Integer call() {
    try {
      serve(options.access(), options.capacity(limits.limits()));
      return ExitCode.OK;
    } catch (IllegalArgumentException e) {
      return fail(ExitCode.BAD_INPUT, e.getMessage());
    } catch (UnknownHostException e) {
      return fail(ExitCode.BAD_INPUT, "--host is no address or known name: " + e.getMessage());
    } catch (IOException e) {
      return fail(
          ExitCode.NOT_MEASURED,
          "cannot listen on %s: %s; choose another --port or --host"
              .formatted(options.address(), e.getMessage()));
    } catch (IllegalStateException | SandboxException e) {
      return fail(ExitCode.NOT_MEASURED, e.getMessage());
    }
  }

  private void serve(Access access, Capacity capacity) throws IOException {
    Runnable leaveRoot = leavingRoot.apply(user);
    try (var signals = new ServeSignals();
        var playground = Playground.bind(access, capacity, limits.limits())) {
      leaveRoot.run();
      playground.serve(Sandbox.builder().ruby(ruby).pool(capacity.runners()).build());
      terminal.out().println("Serving the Ruby playground at " + playground.uri());
      terminal.out().flush();
      signals.await();
      playground.drain(options.drainTime());
    }
  }

  private int fail(int exitCode, @Nullable String message) {
    terminal.err().println("sandwall: " + message);
    return exitCode;
  }
}
