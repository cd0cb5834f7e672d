package dev.sandwall.ruby;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times, sizes and counts as people write them. Parsing throws IllegalArgumentException. */
public final class Quantities {
  private static final Pattern QUANTITY =
      Pattern.compile("([0-9][0-9_]{0,24}(?:\\.[0-9]{1,9})?) ?([a-z]{0,5})");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "min", 60_000L, "h", 3_600_000L);
  private static final String SIZE_PREFIXES = "KMGT";

  private Quantities() {}

  /** Reads {@code 500ms}, {@code 5s}, {@code 1.5s}, {@code 2m} or {@code 1h}. */
  public static Duration parseTime(String text) {
    String expected = "a time with its unit, such as 500ms or 5s";
    Matcher parts = split(text, expected);
    Long unit = MILLIS.get(parts.group(2));
    if (unit == null) {
      throw notA(text, expected);
    }
    return Duration.ofMillis(scale(text, parts, unit));
  }

  /** Reads bytes: {@code 4096}, or {@code 64M}, {@code 64MB} and {@code 64MiB}, all 64 * 2^20. */
  public static long parseSize(String text) {
    String expected = "a size, such as 4096, 512K or 64M";
    Matcher parts = split(text, expected);
    String unit = parts.group(2).toUpperCase(Locale.ROOT);
    if (unit.matches("B?|BYTES?")) {
      return scale(text, parts, 1);
    }
    if (!unit.matches("[" + SIZE_PREFIXES + "](I?B)?")) {
      throw notA(text, expected);
    }
    return scale(text, parts, 1L << (10 * (SIZE_PREFIXES.indexOf(unit.charAt(0)) + 1)));
  }

  /** Reads {@code 2000000} or {@code 2_000_000}. */
  public static long parseCount(String text) {
    String expected = "a whole number, such as 16 or 2_000_000";
    Matcher parts = split(text, expected);
    if (!parts.group(2).isEmpty() || parts.group(1).contains(".")) {
      throw notA(text, expected);
    }
    return scale(text, parts, 1);
  }

  public static String formatTime(Duration time) {
    long millis = time.toMillis();
    return millis % 1000 == 0 ? millis / 1000 + " s" : millis + " ms";
  }

  /** In the largest unit that loses nothing. */
  public static String formatSize(long bytes) {
    int power = Math.min(Long.numberOfTrailingZeros(bytes) / 10, SIZE_PREFIXES.length());
    if (bytes == 0 || power == 0) {
      return bytes + (bytes == 1 ? " byte" : " bytes");
    }
    return (bytes >> (10 * power)) + " " + SIZE_PREFIXES.charAt(power - 1) + "iB";
  }

  private static Matcher split(String text, String expected) {
    Matcher parts = QUANTITY.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw notA(text, expected);
    }
    return parts;
  }

  private static long scale(String text, Matcher parts, long unit) {
    try {
      return new BigDecimal(parts.group(1).replace("_", ""))
          .multiply(BigDecimal.valueOf(unit))
          .setScale(0, RoundingMode.DOWN)
          .longValueExact();
    } catch (ArithmeticException e) {
      throw new IllegalArgumentException("'" + text + "' is too large", e);
    }
  }

  private static IllegalArgumentException notA(String text, String expected) {
    return new IllegalArgumentException("'" + text + "' is not " + expected);
  }
}
