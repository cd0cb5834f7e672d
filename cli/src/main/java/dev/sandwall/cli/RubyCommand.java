package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.ruby.OutputListener;
import dev.sandwall.ruby.Request;
import dev.sandwall.ruby.Result;
import dev.sandwall.ruby.Run;
import dev.sandwall.ruby.Sandbox;
import dev.sandwall.ruby.SandboxException;
import dev.sandwall.ruby.Status;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "ruby",
    description = "Run untrusted Ruby in a jail.",
    customSynopsis = {
      "sandwall ruby [OPTION...] FILE [ARG...]",
      "       sandwall ruby [OPTION...] -e CODE [ARG...]"
    },
    footer = {
      "",
      "The exit code is the script's own, or 124 for a limit, 125 for a sandbox",
      "failure and 126 for a refused call."
    },
    sortOptions = false,
    modelTransformer = RubyCommand.OptionsFirst.class)
final class RubyCommand implements Callable<Integer> {

  enum Format {
    TEXT,
    JSON
  }

  /** What follows FILE is the script's, so that its arguments can never raise a limit. */
  static final class OptionsFirst implements IModelTransformer {
    @Override
    public CommandSpec transform(CommandSpec command) {
      command.parser().stopAtPositional(true).overwrittenOptionsAllowed(true);
      return command;
    }
  }

  private final Terminal terminal;

  @Option(names = "-e", paramLabel = "CODE", description = "A line of the script; repeatable.")
  private List<String> lines = new ArrayList<>();

  @Option(names = "--format", paramLabel = "FORMAT", description = "text (default) or json.")
  private Format format = Format.TEXT;

  @Option(names = "--ruby", paramLabel = "PATH", description = "The interpreter (ruby on PATH).")
  private @Nullable Path ruby;

  @Mixin private RubyLimitOptions limits = new RubyLimitOptions();

  @Mixin HelpOption help = new HelpOption();

  @Parameters(
      paramLabel = "FILE ARG",
      hideParamSyntax = true,
      description = "The script (- for stdin), then its arguments.")
  private List<String> operands = new ArrayList<>();

  RubyCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() {
    Request request;
    try {
      request = request().withLimits(limits.limits());
    } catch (IllegalArgumentException | IOException e) {
      terminal.err().println("sandwall: " + e.getMessage());
      return ExitCode.BAD_INPUT;
    }
    try (var _ = new RubyInterruption()) {
      Result result = run(request);
      report(result, Thread.interrupted());
      return result.exitCode();
    }
  }

  private void report(Result result, boolean interrupted) {
    Status status = result.status();
    if (format == Format.JSON) {
      result.writeJson(new OutputStreamWriter(terminal.out(), UTF_8));
      terminal.out().println();
    } else if (status.isLimit()
        || status == Status.SANDBOX_FAILURE
        || (interrupted && status == Status.CANCELLED)) {
      // Ruby itself has explained every other ending.
      terminal.err().println("sandwall: " + status.label() + ": " + result.message());
    }
  }

  private Request request() throws IOException {
    if (!lines.isEmpty()) {
      return Request.of(String.join("\n", lines) + "\n").withName("-e").withArgs(operands);
    }
    if (operands.isEmpty()) {
      throw new IllegalArgumentException("name a script, as in: sandwall ruby FILE, or -e CODE");
    }
    String file = operands.getFirst();
    Request script =
        file.equals("-") ? RubyScriptFile.read(terminal.in()) : RubyScriptFile.read(Path.of(file));
    return script.withArgs(operands.subList(1, operands.size()));
  }

  private Result run(Request request) {
    try (var sandbox = Sandbox.builder().ruby(ruby).build()) {
      Run run = sandbox.start(request, format == Format.JSON ? OutputListener.NONE : this::print);
      Thread forwarder = Thread.ofPlatform().daemon().start(() -> forwardInput(run));
      Result result = run.await();
      forwarder.interrupt();
      return result;
    } catch (SandboxException e) {
      return e.toResult();
    }
  }

  private void forwardInput(Run run) {
    try (OutputStream stdin = run.stdin()) {
      InputStream source = terminal.in();
      if (source.equals(System.in)) {
        source = interruptible(new FileInputStream(FileDescriptor.in), Path.of("/proc/self/fd/0"));
      }
      source.transferTo(stdin);
    } catch (IOException e) {
      // The script has ended, or there is no input to give it.
    }
  }

  /** At its exit the JVM waits 300 ms for a thread that is blocked in System.in. */
  static InputStream interruptible(FileInputStream stdin, Path file) throws IOException {
    // Started with stdin closed, the JVM has a file of its own there.
    Path modules = Path.of(System.getProperty("java.home"), "lib", "modules");
    return Files.isSameFile(file, modules)
        ? InputStream.nullInputStream()
        : Channels.newInputStream(stdin.getChannel());
  }

  private void print(OutputListener.Channel channel, byte[] bytes) {
    PrintStream stream = channel == OutputListener.Channel.STDOUT ? terminal.out() : terminal.err();
    stream.write(bytes, 0, bytes.length);
    if (stream.checkError()) {
      throw new IllegalStateException("nobody reads the output any more");
    }
  }
}
