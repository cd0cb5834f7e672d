package dev.sandwall.cli;

import dev.sandwall.firewall.lab.LabSettings;
import dev.sandwall.firewall.oracle.TraceSettings;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** What every command that builds labs takes. */
final class LabOptions {
  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      converter = Time.class,
      description = "The limit for each test: seconds, or 500ms, 30s, 2m. Default: 5m.")
  private Duration timeout = LabSettings.DEFAULT.timeout();

  LabSettings settings() {
    // The hook by which "make test-blind", and NSE's own check, prove that the oracle can fail.
    boolean blind =
        List.of("SANDWALL_FORCE_BLIND", "NSE_FORCE_BLIND").stream()
            .anyMatch(name -> !System.getenv().getOrDefault(name, "").isEmpty());
    return LabSettings.DEFAULT
        .withTimeout(timeout)
        .withTraces(blind ? TraceSettings.BLIND : TraceSettings.DEFAULT);
  }

  static final class Time implements ITypeConverter<Duration> {
    private static final double LONGEST_SECONDS = Duration.ofDays(365).toSeconds();

    @Override
    public Duration convert(String text) {
      Matcher time = Pattern.compile("(\\d+\\.?\\d*|\\.\\d+)(ms|s|m|h|)").matcher(text);
      double seconds = time.matches() ? Double.parseDouble(time.group(1)) * unit(time.group(2)) : 0;
      if (seconds <= 0 || seconds > LONGEST_SECONDS) {
        throw new TypeConversionException(
            "'" + text + "' is not a time above 0, such as 30, 500ms or 2m");
      }
      return Duration.ofNanos(Math.round(seconds * 1e9));
    }

    private static double unit(String suffix) {
      return switch (suffix) {
        case "ms" -> 0.001;
        case "m" -> 60;
        case "h" -> 3600;
        default -> 1;
      };
    }
  }
}
