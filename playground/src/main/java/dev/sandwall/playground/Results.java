package dev.sandwall.playground;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandwall.ruby.Result;
import dev.sandwall.ruby.Usage;

/**
 * {@link Result#toJson} as a tree, which can be cut down or streamed. As one string, a mebibyte of
 * control characters takes twelve.
 */
final class Results {
  private Results() {}

  static ObjectNode describe(Result result) {
    return Fields.newObject()
        .put("status", result.status().label())
        .put("exit_code", result.exitCode())
        .put("stdout", result.stdout())
        .put("stderr", result.stderr())
        .put("message", result.message())
        .set("usage", describe(result.usage()));
  }

  static ObjectNode describe(Usage usage) {
    return Fields.newObject()
        .put("wall_ms", usage.wallMillis())
        .put("cpu_ms", usage.cpuMillis())
        .put("memory_bytes", usage.memoryBytes())
        .put("objects", usage.objects())
        .put("threads", usage.threads());
  }
}
