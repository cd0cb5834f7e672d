package dev.sandwall.playground;

import static dev.sandwall.playground.Refusal.badRequest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandwall.ruby.Limits;
import dev.sandwall.ruby.Quantities;
import dev.sandwall.ruby.Request;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** Reads the body of {@code POST /api/run}. */
final class RunRequests {
  // Each limit goes by its flag's name and notation, or by the name that /api/limits gives it.
  private static final List<String> LIMITS =
      List.of(
          "time",
          "time_ms",
          "memory",
          "memory_bytes",
          "objects",
          "threads",
          "output",
          "output_bytes",
          "disk",
          "disk_bytes",
          "level");

  private RunRequests() {}

  static Request read(Fields body, Limits ceiling) {
    body.allowOnly(List.of("code", "stdin", "args", "limits"));
    try {
      return Request.of(body.text("code"))
          .withStdin(body.text("stdin", ""))
          .withArgs(body.texts("args"))
          .withLimits(lowered(ceiling, body.object("limits")));
    } catch (IllegalArgumentException notAllowed) {
      throw badRequest(notAllowed);
    }
  }

  static ObjectNode describe(Limits limits) {
    return Fields.newObject()
        .put("time_ms", limits.time().toMillis())
        .put("memory_bytes", limits.memoryBytes())
        .put("objects", limits.objects())
        .put("threads", limits.threads())
        .put("output_bytes", limits.outputBytes())
        .put("disk_bytes", limits.diskBytes())
        .put("level", limits.level().name().toLowerCase(Locale.ROOT));
  }

  private static Limits lowered(Limits ceiling, Fields asked) {
    asked.allowOnly(LIMITS);
    Limits limits = ceiling;
    for (String name : LIMITS) {
      JsonNode value = asked.get(name);
      if (value != null) {
        try {
          limits = with(limits, name, text(value)).atMost(limits);
        } catch (IllegalArgumentException notAllowed) {
          throw badRequest(asked.path(name) + ": " + notAllowed.getMessage());
        }
      }
    }
    return limits;
  }

  /** JSON does not tell 1000000 from 1e6. */
  private static String text(JsonNode value) {
    if (value.isContainerNode()) {
      throw new IllegalArgumentException("must be a number or a string");
    }
    boolean whole = value.canConvertToExactIntegral() && value.canConvertToLong();
    return whole ? Long.toString(value.longValue()) : value.asText();
  }

  private static Limits with(Limits limits, String name, String value) {
    return switch (name) {
      case "time_ms" -> limits.withTime(Duration.ofMillis(Quantities.parseCount(value)));
      case "threads" ->
          limits.withThreads((int) Math.min(Quantities.parseCount(value), limits.threads()));
      default -> limits.with(name.replace("_bytes", ""), value);
    };
  }
}
