package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An installed Ruby: the files that it needs, and the prelude compiled for it. */
final class Interpreter {
  // In the order that they take their arguments from ARGV.
  private static final List<String> PRELUDE =
      List.of(
          "pristine",
          "host",
          "request",
          "system_calls",
          "mounts",
          "seal",
          "backtrace",
          "refusals",
          "wrappers",
          "disguise",
          "libraries",
          "watchdog",
          "script",
          "boot");
  private static final String REMEDY = "install CRuby 3.1 or newer, or name one with --ruby";
  private static final int SURVEY_SECONDS = 60;

  private final List<String> facts;
  private final byte[] prelude;

  private Interpreter(List<String> facts, byte[] prelude) {
    this.facts = facts;
    this.prelude = prelude;
  }

  /** Asks a Ruby, or the one on PATH, about itself. */
  static Interpreter survey(@Nullable Path given) {
    Path ruby = given == null ? Programs.find("ruby", "ruby") : given.toAbsolutePath();
    if (!Programs.isProgram(ruby)) {
      throw new SandboxException(ruby + " is not a program", REMEDY);
    }
    byte[] answer = ask(ruby);
    int gap = new String(answer, ISO_8859_1).indexOf("\n\n");
    var interpreter =
        new Interpreter(
            new String(answer, 0, gap == -1 ? answer.length : gap, UTF_8).lines().toList(),
            Arrays.copyOfRange(answer, gap == -1 ? answer.length : gap + 2, answer.length));
    if (interpreter.values("version").isEmpty()) {
      throw new SandboxException(ruby + " does not answer as Ruby does", REMEDY);
    }
    if (interpreter.prelude.length == 0) {
      String found = interpreter.values("engine").getFirst() + " " + interpreter.version();
      throw new SandboxException(ruby + " is " + found + ", which the sandbox cannot use", REMEDY);
    }
    return interpreter;
  }

  String version() {
    return values("version").getFirst();
  }

  Path executable() {
    return paths("executable").getFirst();
  }

  /** The standard library and the bundled gems. */
  List<Path> folders() {
    return paths("folder");
  }

  /** The shared libraries of Ruby and of its extensions, and the dynamic loader. */
  List<Path> libraries() {
    return paths("library");
  }

  byte[] prelude() {
    return prelude;
  }

  private List<Path> paths(String key) {
    return values(key).stream().map(path -> Path.of(path).normalize()).toList();
  }

  private List<String> values(String key) {
    return facts.stream()
        .filter(fact -> fact.startsWith(key + " "))
        .map(fact -> fact.substring(key.length() + 1))
        .toList();
  }

  private static byte[] ask(Path ruby) {
    try {
      var command =
          new ProcessBuilder(
                  ruby.toString(),
                  "--disable=gems,rubyopt",
                  "-e",
                  new String(resource("survey.rb"), UTF_8),
                  "<internal:sandwall>")
              .redirectError(Redirect.DISCARD);
      // A version manager's shim needs the rest of the environment.
      command.environment().keySet().removeAll(List.of("RUBYLIB", "LD_PRELOAD"));
      Process process = command.start();
      CompletableFuture.delayedExecutor(SURVEY_SECONDS, TimeUnit.SECONDS, Runnable::run)
          .execute(process::destroyForcibly);
      try (InputStream answer = process.getInputStream()) {
        send(preludeSource(), process);
        return answer.readNBytes(Request.MAX_SOURCE_BYTES);
      }
    } catch (IOException e) {
      throw BootFailure.explain(e);
    }
  }

  private static void send(byte[] source, Process process) {
    try (OutputStream stdin = process.getOutputStream()) {
      stdin.write(source);
    } catch (IOException endedEarly) {
      // Its answer says why.
    }
  }

  private static byte[] preludeSource() throws IOException {
    var source = new ByteArrayOutputStream();
    for (String part : PRELUDE) {
      source.write(resource("prelude/" + part + ".rb"));
    }
    return source.toByteArray();
  }

  private static byte[] resource(String name) throws IOException {
    try (InputStream file = Objects.requireNonNull(Interpreter.class.getResourceAsStream(name))) {
      return file.readAllBytes();
    }
  }
}
