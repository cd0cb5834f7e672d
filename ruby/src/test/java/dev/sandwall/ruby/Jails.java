package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Real sandboxes for the tests, on the Ruby that the property sandwall.ruby names, or PATH's. */
final class Jails {
  static final Path RUBY =
      Path.of(System.getProperty("sandwall.ruby", Programs.find("ruby", "ruby").toString()));

  /** Guests run at the lowest priority, so on a busy machine only a long time limit is safe. */
  static final Limits PATIENT = Limits.DEFAULT.withTime(Duration.ofMinutes(5));

  static final Sandbox GUARDED = builder().pool(2).build();
  static final Sandbox KERNEL_ONLY = builder().unguarded().build();

  private Jails() {}

  static Sandbox.Builder builder() {
    return Sandbox.builder().ruby(RUBY);
  }

  static Request script(String code) {
    return Request.of(code).withLimits(PATIENT);
  }

  static Result run(String code) {
    return GUARDED.run(script(code));
  }

  static Result run(String code, Limits limits) {
    return GUARDED.run(Request.of(code).withLimits(limits));
  }

  /** The stdout of a run that must be ok. */
  static String output(Result result) {
    assertThat(result.status()).as("%s", result).isEqualTo(Status.OK);
    return result.stdout();
  }

  /** What Ruby does with no jail. */
  record Plain(int exitCode, String stdout, String stderr) {
    static Plain of(Result result) {
      return new Plain(result.exitCode(), result.stdout(), result.stderr());
    }
  }

  /** Runs one of the tests' own harmless scripts outside the jail, in an empty folder. */
  static Plain plain(Path folder, byte[] code, String stdin, String... arguments) {
    try {
      Path work = Files.createTempDirectory(folder, "plain");
      Files.write(work.resolve("main.rb"), code);
      Path input = Files.writeString(Files.createTempFile(folder, "stdin", ""), stdin);
      Path errors = Files.createTempFile(folder, "stderr", "");
      var command = new ProcessBuilder(RUBY.toString(), "main.rb");
      command.command().addAll(List.of(arguments));
      command.environment().clear();
      command.environment().put("LANG", "C.UTF-8");
      command.environment().put("HOME", work.toString());
      command.directory(work.toFile()).redirectInput(input.toFile()).redirectError(errors.toFile());
      Process process = command.start();
      String stdout = new String(process.getInputStream().readAllBytes(), UTF_8);
      int exitCode = process.onExit().join().exitValue();
      return new Plain(exitCode, stdout, new String(Files.readAllBytes(errors), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Plain plain(Path folder, String code) {
    return plain(folder, code.getBytes(UTF_8), "");
  }

  /** A run that a test talks to, line by line. */
  static final class Dialogue implements OutputListener, AutoCloseable {
    private final BlockingQueue<String> lines = new LinkedBlockingQueue<>();
    private final StringBuilder partial = new StringBuilder();
    final Run run;

    Dialogue(Sandbox sandbox, Request request) {
      run = sandbox.start(request, this);
      var _ = run.result().thenAccept(result -> lines.add("ended: " + result));
    }

    Dialogue(String code) {
      this(GUARDED, script(code));
    }

    @Override
    public void onOutput(Channel channel, byte[] bytes) {
      partial.append(new String(bytes, UTF_8));
      for (int end = partial.indexOf("\n"); end != -1; end = partial.indexOf("\n")) {
        lines.add(partial.substring(0, end));
        partial.delete(0, end + 1);
      }
    }

    @Override
    public void onInputWait(boolean waiting) {
      if (waiting) {
        lines.add("(waiting)");
      }
    }

    String hear() throws InterruptedException {
      return lines.poll(5, TimeUnit.MINUTES);
    }

    void say(String line) throws IOException {
      run.stdin().write((line + "\n").getBytes(UTF_8));
    }

    @Override
    public void close() {
      run.cancel();
      run.await();
    }
  }
}
