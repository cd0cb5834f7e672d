package dev.sandwall.firewall.suite;

import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.rules.Rules.Format;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the "rules" and "rules_file" keys of one suite. */
final class RulesReader {
  static final List<String> KEYS = List.of("rules", "rules_file");
  static final List<String> FILE_KEYS = List.of("path", "format");
  static final List<String> INLINE_KEYS = List.of("text", "format");

  private record FileKey(Path path, @Nullable Format format) {}

  private final Path directory;
  // However many tests share rules, they are read and held once.
  private final Map<FileKey, Rules> files = new HashMap<>();
  private final IdentityHashMap<Value, Rules> texts = new IdentityHashMap<>();

  RulesReader(Path directory) {
    this.directory = directory;
  }

  /** Empty if the mapping has neither key. */
  List<Rules> read(Fields fields) {
    fields.notBoth("rules_file", "rules", "list several files, or add the rest with a load step");
    Value inline = fields.get("rules");
    if (inline != null) {
      return inline.oneOrMore(entry -> texts.computeIfAbsent(entry, this::inline));
    }
    List<Rules> rules = fields.read("rules_file", paths -> paths.oneOrMore(this::file), List.of());
    // As a failed "nft list ruleset > FILE" leaves it. Every packet would be accepted.
    if (!rules.isEmpty() && rules.stream().allMatch(file -> file.text().isBlank())) {
      throw fields.require("rules_file").error("the rules file is empty", null);
    }
    return rules;
  }

  private Rules inline(Value entry) {
    Fields fields = entry.isMapping() ? entry.fields(INLINE_KEYS) : null;
    Value text = fields == null ? entry : fields.require("text");
    if (text.text().isBlank()) {
      throw text.error("the rules are empty", null);
    }
    Location start = text.verbatimStart;
    var origin =
        new Rules.Origin(start != null ? start : text.location(), start != null, directory);
    return Rules.of(text.text(), format(fields), origin);
  }

  private Rules file(Value entry) {
    Fields fields = entry.isMapping() ? entry.fields(FILE_KEYS) : null;
    Value path = fields == null ? entry : fields.require("path");
    var key = new FileKey(path.as(name -> InputFiles.resolve(directory, name)), format(fields));
    return path.here(() -> files.computeIfAbsent(key, _ -> Rules.file(key.path, key.format)));
  }

  private static @Nullable Format format(@Nullable Fields fields) {
    return fields == null
        ? null
        : fields.read(
            "format",
            name ->
                name.choice(List.of(Format.values()), one -> one.name().toLowerCase(Locale.ROOT)));
  }
}
