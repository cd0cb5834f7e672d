package dev.sandwall.ruby;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import dev.sandwall.ruby.OutputListener.Channel;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.io.Writer;

/** The JSON form of a result. A class of its own, so that only those who ask load Jackson. */
final class ResultJson {
  private static final JsonFactory FACTORY =
      JsonFactory.builder().disable(StreamWriteFeature.AUTO_CLOSE_TARGET).build();

  private ResultJson() {}

  static void write(Result result, Writer text) {
    try (JsonGenerator json = FACTORY.createGenerator(text)) {
      json.writeStartObject();
      json.writeStringField("status", result.status().label());
      json.writeNumberField("exit_code", result.exitCode());
      writeStream(json, "stdout", result.open(Channel.STDOUT));
      writeStream(json, "stderr", result.open(Channel.STDERR));
      json.writeStringField("message", result.message());
      json.writeObjectFieldStart("usage");
      json.writeNumberField("wall_ms", result.usage().wallMillis());
      json.writeNumberField("cpu_ms", result.usage().cpuMillis());
      json.writeNumberField("memory_bytes", result.usage().memoryBytes());
      json.writeNumberField("objects", result.usage().objects());
      json.writeNumberField("threads", result.usage().threads());
      json.writeEndObject();
      json.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  // Piece by piece, so that a large output is not held twice more as text.
  private static void writeStream(JsonGenerator json, String name, Reader content)
      throws IOException {
    json.writeFieldName(name);
    json.writeString(content, -1);
  }
}
