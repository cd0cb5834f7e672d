package dev.sandwall.cli;

import dev.sandwall.playground.Access;
import dev.sandwall.playground.Capacity;
import dev.sandwall.ruby.Limits;
import dev.sandwall.ruby.Quantities;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The flags of {@code serve} that say who may come, and how many. */
final class ServeOptions {
  private static final String TOKEN_VARIABLE = "SANDWALL_TOKEN";

  @Option(names = "--host", paramLabel = "HOST", description = "Where to listen (127.0.0.1).")
  private String host = "127.0.0.1";

  @Option(names = "--port", paramLabel = "PORT", description = "The port (2000); 0 picks one.")
  private int port = 2000;

  @Option(
      names = "--allow-host",
      paramLabel = "NAME",
      split = ",",
      hideParamSyntax = true,
      description = "A name to answer to, besides localhost and addresses; repeatable.")
  private List<String> allowedHosts = new ArrayList<>();

  @Option(
      names = "--allow-origin",
      paramLabel = "URL",
      split = ",",
      hideParamSyntax = true,
      description = "Another site whose pages may call the API; repeatable.")
  private List<String> allowedOrigins = new ArrayList<>();

  @Option(
      names = "--trusted-proxy",
      paramLabel = "NET",
      split = ",",
      hideParamSyntax = true,
      description = "An address or network whose X-Forwarded-For is believed; repeatable.")
  private List<String> trustedProxies = new ArrayList<>();

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "Holds a bearer token to demand. Or set " + TOKEN_VARIABLE + ".")
  private @Nullable Path tokenFile;

  @Option(
      names = "--runners",
      paramLabel = "N",
      description = "Scripts at once (4 a core, if memory allows).")
  private @Nullable Integer runners;

  @Option(names = "--queue", paramLabel = "N", description = "Requests that may wait (64).")
  private int queue = 64;

  @Option(
      names = "--queue-time",
      paramLabel = "TIME",
      converter = Time.class,
      description = "How long each may wait (30s).")
  private Duration queueTime = Duration.ofSeconds(30);

  @Option(
      names = "--connections",
      paramLabel = "N",
      description = "Open connections (1024, if descriptors allow).")
  private @Nullable Integer connections;

  @Option(
      names = "--body",
      paramLabel = "SIZE",
      converter = Size.class,
      description = "The size of a request (1M).")
  private long bodyBytes = 1 << 20;

  @Option(
      names = "--input-wait",
      paramLabel = "TIME",
      converter = Time.class,
      description = "Time that the page's runs may wait for input, off the clock (60s).")
  private Duration inputWait = Duration.ofSeconds(60);

  @Option(
      names = "--drain-time",
      paramLabel = "TIME",
      converter = Time.class,
      description = "How long accepted runs get after SIGTERM (20s).")
  private Duration drainTime = Duration.ofSeconds(20);

  Access access() {
    return new Access(host, port, allowedHosts, allowedOrigins, trustedProxies, token());
  }

  Capacity capacity(Limits limits) {
    int count = runners == null ? Capacity.defaultRunners(limits) : runners;
    int open =
        connections == null ? Math.min(1024, Capacity.connectionsThatFit(count)) : connections;
    return new Capacity(count, queue, queueTime, open, bodyBytes, inputWait);
  }

  String address() {
    return host + " port " + port;
  }

  Duration drainTime() {
    return drainTime;
  }

  /** Never a flag's value, which every user of the machine can read. */
  private @Nullable String token() {
    if (tokenFile == null) {
      return System.getenv(TOKEN_VARIABLE);
    }
    try {
      return Files.readString(tokenFile).replace("\uFEFF", "").strip();
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "cannot read the token from " + tokenFile + "; it must be a readable UTF-8 file", e);
    }
  }

  private static <T> T parse(String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }

  static final class Time implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return parse(text, Quantities::parseTime);
    }
  }

  static final class Size implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return parse(text, Quantities::parseSize);
    }
  }
}
