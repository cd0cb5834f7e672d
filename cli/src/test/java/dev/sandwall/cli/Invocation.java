package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.Arrays;

/** What one command did. */
record Invocation(int code, String out, String err) {
  static Invocation of(Object... arguments) {
    return on(false, arguments);
  }

  static Invocation on(boolean terminal, Object... arguments) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    int code =
        Main.run(
            new Terminal(
                InputStream.nullInputStream(),
                new PrintStream(out, true, UTF_8),
                new PrintStream(err, true, UTF_8),
                terminal),
            Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new));
    return new Invocation(code, out.toString(UTF_8), err.toString(UTF_8));
  }
}
