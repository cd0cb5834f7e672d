package dev.sandwall.playground;

import static dev.sandwall.playground.Refusal.badRequest;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object from a client. A field of the wrong type is a {@link Refusal} that names it, and
 * null counts as absent.
 */
final class Fields {
  // A tree takes many times the memory of its text.
  private static final int MAX_TOKENS = 10_000;
  private static final int MAX_DEPTH = 16;

  static final ObjectMapper JSON =
      new ObjectMapper(
              JsonFactory.builder()
                  .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxTokenCount(MAX_TOKENS)
                          .maxNestingDepth(MAX_DEPTH)
                          .build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
          .disable(JsonGenerator.Feature.FLUSH_PASSED_TO_STREAM);

  private final JsonNode node;
  private final String prefix;

  private Fields(JsonNode node, String prefix) {
    this.node = node;
    this.prefix = prefix;
  }

  static Fields parse(byte[] json) {
    JsonNode root;
    try {
      root = JSON.readTree(json);
    } catch (StreamConstraintsException tooMuch) {
      throw badRequest(
          "the request is too complex: the most is %d JSON tokens, nested %d deep"
              .formatted(MAX_TOKENS, MAX_DEPTH));
    } catch (IOException malformed) {
      throw badRequest("the request is not valid JSON" + place(malformed));
    }
    if (!root.isObject()) {
      throw badRequest("the request must be a JSON object");
    }
    return new Fields(root, "");
  }

  static ObjectNode newObject() {
    return JSON.createObjectNode();
  }

  /** A misspelt limit must not pass for an absent one. */
  void allowOnly(List<String> names) {
    for (var property : node.properties()) {
      if (!names.contains(property.getKey())) {
        throw badRequest(
            "%s is unknown; the keys are %s"
                .formatted(path(property.getKey()), String.join(", ", names)));
      }
    }
  }

  String path(String name) {
    return prefix + name;
  }

  @Nullable JsonNode get(String name) {
    return node.hasNonNull(name) ? node.get(name) : null;
  }

  String text(String name) {
    if (!node.path(name).isTextual()) {
      throw badRequest(path(name) + " is required as a string");
    }
    return node.get(name).textValue();
  }

  String text(String name, String fallback) {
    JsonNode value = typed(name, JsonNode::isTextual, "a string");
    return value == null ? fallback : value.textValue();
  }

  /** Zero when absent. */
  double number(String name) {
    JsonNode value = typed(name, JsonNode::isNumber, "a number");
    return value == null ? 0 : value.doubleValue();
  }

  boolean flag(String name) {
    return node.path(name).booleanValue();
  }

  /** Numbers and booleans count as their text, as on a command line. */
  List<String> texts(String name) {
    var texts = new ArrayList<String>();
    for (JsonNode item : array(name)) {
      if (item.isContainerNode() || item.isNull()) {
        throw badRequest("%s[%d] must be a string".formatted(path(name), texts.size()));
      }
      texts.add(item.asText());
    }
    return texts;
  }

  /** Empty when absent. */
  Fields object(String name) {
    JsonNode value = typed(name, JsonNode::isObject, "an object");
    return new Fields(value == null ? newObject() : value, path(name) + ".");
  }

  List<Fields> objects(String name) {
    var objects = new ArrayList<Fields>();
    for (JsonNode item : array(name)) {
      objects.add(new Fields(item, "%s[%d].".formatted(path(name), objects.size())));
    }
    return objects;
  }

  private JsonNode array(String name) {
    JsonNode value = typed(name, JsonNode::isArray, "an array");
    return value == null ? JSON.createArrayNode() : value;
  }

  private @Nullable JsonNode typed(String name, Predicate<JsonNode> isRight, String type) {
    JsonNode value = get(name);
    if (value != null && !isRight.test(value)) {
      throw badRequest(path(name) + " must be " + type);
    }
    return value;
  }

  private static String place(IOException failure) {
    JsonLocation at = failure instanceof JsonProcessingException json ? json.getLocation() : null;
    return at == null ? "" : " at line %d, column %d".formatted(at.getLineNr(), at.getColumnNr());
  }
}
