package dev.sandwall.ruby;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;

/** The JSON form of a result. A class of its own, so that only those who ask load Jackson. */
final class ResultJson {
  private static final JsonFactory FACTORY = new JsonFactory();

  private ResultJson() {}

  static String write(Result result) {
    var text = new StringWriter();
    try (JsonGenerator json = FACTORY.createGenerator(text)) {
      json.writeStartObject();
      json.writeStringField("status", result.status().label());
      json.writeNumberField("exit_code", result.exitCode());
      json.writeStringField("stdout", result.stdout());
      json.writeStringField("stderr", result.stderr());
      json.writeStringField("message", result.message());
      json.writeObjectFieldStart("usage");
      json.writeNumberField("wall_ms", result.usage().wallMillis());
      json.writeNumberField("cpu_ms", result.usage().cpuMillis());
      json.writeNumberField("memory_bytes", result.usage().memoryBytes());
      json.writeNumberField("objects", result.usage().objects());
      json.writeNumberField("threads", result.usage().threads());
      json.writeEndObject();
      json.writeEndObject();
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return text.toString();
  }
}
