package dev.sandwall.firewall.suite;

import dev.sandwall.firewall.Spelling;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The entries of a mapping, in order, with YAML's merge keys applied. */
public final class Fields {
  /** NSE lets these be null, for their default. Elsewhere a forgotten value is a mistake. */
  private static final Set<String> MAY_BE_NULL = Set.of("name", "network", "src_port", "dst_port");

  /** A key and its value. */
  public record Entry(Value key, Value value) {
    public String name() {
      return key.text();
    }
  }

  private final Value mapping;
  private final Map<String, Entry> entries = new LinkedHashMap<>();

  Fields(Value mapping) {
    this.mapping = mapping;
    for (int i = 0; i < mapping.children.size(); i += 2) {
      var entry = new Entry(mapping.children.get(i), mapping.children.get(i + 1));
      Entry earlier = entries.put(entry.name(), entry);
      if (earlier != null) {
        throw entry.key.error(
            "duplicate key \""
                + entry.name()
                + "\", first on line "
                + earlier.key.location().line(),
            "remove one of them");
      }
    }
    Entry merge = entries.remove("<<");
    if (merge != null) {
      for (Fields merged : merge.value.oneOrMore(Value::fields)) {
        merged.entries.forEach(entries::putIfAbsent);
      }
    }
  }

  public List<Entry> entries() {
    return List.copyOf(entries.values());
  }

  public boolean has(String key) {
    return get(key) != null;
  }

  public @Nullable Value get(String key) {
    Entry entry = entries.get(key);
    if (entry == null || entry.value.shape != Value.Shape.NULL) {
      return entry == null ? null : entry.value;
    }
    if (MAY_BE_NULL.contains(key)) {
      return null;
    }
    throw entry.key.error("\"" + key + "\" has no value", "give it one, or remove it");
  }

  public Value require(String key) {
    Value value = get(key);
    if (value == null) {
      throw mapping.error("\"" + key + "\" is missing", null);
    }
    return value;
  }

  /** Reads a key's value, or gives the default where the key is absent. */
  public <T> T read(String key, Function<Value, T> reader, T absent) {
    Value value = get(key);
    return value == null ? absent : value.here(() -> reader.apply(value));
  }

  /** Reads a key's value, or gives null where the key is absent. */
  public <T> @Nullable T read(String key, Function<Value, T> reader) {
    Value value = get(key);
    return value == null ? null : value.here(() -> reader.apply(value));
  }

  public @Nullable String text(String key) {
    return read(key, Value::text);
  }

  /** Refuses two keys that exclude each other. */
  public void notBoth(String one, String other, String hint) {
    Value second = get(other);
    if (has(one) && second != null) {
      throw second.error("\"" + one + "\" and \"" + other + "\" cannot both be given", hint);
    }
  }

  void allowOnly(List<String> allowed, Predicate<Entry> alsoAllowed) {
    for (Entry entry : entries.values()) {
      if (!allowed.contains(entry.name()) && !alsoAllowed.test(entry)) {
        throw entry.key.error(
            "unknown key \"" + entry.name() + "\"", Spelling.suggest(entry.name(), allowed));
      }
    }
  }
}
