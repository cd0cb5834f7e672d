package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Starts the real ./sandwall, behind commands that change what it may do. */
final class Launcher {
  static final Path ROOT = Path.of(System.getProperty("sandwall.root"));

  /** A user with no capability, who can still read this checkout wherever it is. */
  static final List<String> UNPRIVILEGED =
      List.of("unshare", "--map-user=54321", "--map-group=54321");

  /** What these processes reach counts towards coverage too. */
  private static final String AGENT =
      ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
          .filter(argument -> argument.startsWith("-javaagent:"))
          .collect(Collectors.joining(" "));

  private Launcher() {}

  /** A wrapper that first runs a script, as root of its own user, mount and network namespaces. */
  static List<String> after(String script) {
    return List.of("unshare", "-Urmn", "sh", "-ec", script + "; exec \"$@\"", "-");
  }

  static Invocation run(List<String> wrapper, Object... arguments) throws IOException {
    return finish(start(wrapper, arguments));
  }

  static Process start(List<String> wrapper, Object... arguments) throws IOException {
    var command = new ArrayList<>(wrapper);
    command.add(ROOT.resolve("sandwall").toString());
    List.of(arguments).forEach(argument -> command.add(argument.toString()));
    var builder = new ProcessBuilder(command);
    builder.environment().put("JAVA_TOOL_OPTIONS", AGENT);
    return builder.start();
  }

  static Invocation finish(Process process) {
    var err = CompletableFuture.supplyAsync(() -> read(process.getErrorStream()));
    String out = read(process.getInputStream());
    return new Invocation(
        process.onExit().join().exitValue(),
        out,
        err.join().replaceAll("Picked up JAVA_TOOL_OPTIONS.*\n", ""));
  }

  private static String read(InputStream stream) {
    try {
      return new String(stream.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
