package dev.sandwall.firewall.suite;

import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.Spelling;
import dev.sandwall.firewall.suite.Value.Shape;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/** Reads a YAML or JSON file into values that know their places, within limits. */
public final class Documents {
  static final int DEEPEST = 64;

  // Of a file with its aliases written out. Each value may become a step, and each byte of text a
  // rule's.
  static final long MOST_VALUES = 2_000_000;
  static final long MOST_TEXT = 256L << 20;

  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

  private final String file;
  private final List<String> lines;
  private final Parser parser;
  private final Map<String, Value> anchors = new HashMap<>();

  private Documents(String file, String text) {
    this.file = file;
    this.lines = text.lines().toList();
    // The library copies what is left of its buffer at each refill, so a long line needs a big one.
    int longest = lines.stream().mapToInt(String::length).max().orElse(0);
    var settings =
        LoadSettings.builder()
            .setCodePointLimit(Integer.MAX_VALUE)
            .setBufferSize(1024 + longest)
            .build();
    this.parser = new ParserImpl(settings, new StreamReader(settings, text));
  }

  public static Value read(Path file) {
    String text;
    try (var reader = new YamlUnicodeReader(new ByteArrayInputStream(InputFiles.read(file)))) {
      text = reader.readAllAsString();
    } catch (IOException e) {
      throw error(Location.of(file.toString()), "the file is not UTF-8 text", "save it as UTF-8");
    }
    return parse(file.toString(), text);
  }

  static Value parse(String file, String text) {
    // JSON may be indented with tabs, which YAML forbids, and has no others outside its escapes.
    boolean json = file.toLowerCase(Locale.ROOT).endsWith(".json");
    var document = new Documents(file, json ? text.replace('\t', ' ') : text);
    try {
      return document.root();
    } catch (MarkedYamlEngineException e) {
      String context =
          e.getContext() == null || e.getContext().isEmpty() ? "" : e.getContext() + ": ";
      Location place = document.place(e.getProblemMark());
      // The parser often notices on the line after.
      int last = Math.min(place.line(), document.lines.size());
      List<String> near = document.lines.subList(Math.max(0, last - 2), last);
      boolean commented =
          document.lines.subList(0, last).stream()
              .anyMatch(line -> line.strip().matches("/[/*].*"));
      throw error(
          place,
          context + e.getProblem(),
          commented ? "only # starts a comment" : Spelling.lookAlike(String.join("", near)));
    } catch (ReaderException e) {
      int line = (int) text.codePoints().limit(e.getPosition()).filter(c -> c == '\n').count() + 1;
      throw error(
          new Location(file, line, 0),
          "the character U+%04X is not allowed".formatted(e.getCodePoint()),
          "remove it, or save the file as UTF-8");
    } catch (YamlEngineException e) {
      throw error(Location.of(file), String.valueOf(e.getMessage()), null);
    }
  }

  private Value root() {
    parser.next();
    if (parser.next().getEventId() != Event.ID.DocumentStart) {
      throw error(Location.of(file), "the file is empty", "a suite needs a list of \"tests\"");
    }
    Value root = value(parser.next(), 0);
    parser.next();
    // An empty document, left by a closing "---", holds nothing that could be lost.
    while (parser.next().getEventId() == Event.ID.DocumentStart) {
      Value another = value(parser.next(), 0);
      if (another.shape != Shape.NULL) {
        throw another.error("the file holds a second YAML document", "give it a file of its own");
      }
      parser.next();
    }
    return root;
  }

  private Value value(Event event, int depth) {
    Location place = place(event.getStartMark());
    if (event instanceof AliasEvent alias) {
      Value target = anchors.get(alias.getAlias().getValue());
      if (target == null) {
        throw error(
            place, "no anchor \"&" + alias.getAlias() + "\" is complete before this alias", null);
      }
      return target;
    }
    Value value =
        event instanceof ScalarEvent scalar
            ? scalar(scalar, place)
            : collection(event, place, depth);
    ((NodeEvent) event)
        .getAnchor()
        .ifPresent(
            anchor -> {
              value.anchored = true;
              anchors.put(anchor.getValue(), value);
            });
    return value;
  }

  private Value collection(Event start, Location place, int depth) {
    boolean list = start.getEventId() == Event.ID.SequenceStart;
    var collection = new Value(list ? Shape.LIST : Shape.MAPPING, place, "");
    Event.ID end = list ? Event.ID.SequenceEnd : Event.ID.MappingEnd;
    checkDepth(depth, place);
    for (Event event = parser.next(); event.getEventId() != end; event = parser.next()) {
      Value child = value(event, depth + 1);
      collection.children.add(child);
      collection.values += child.values;
      collection.characters += child.characters;
      collection.depth = Math.max(collection.depth, child.depth + 1);
      checkDepth(collection.depth, place);
      if (collection.values > MOST_VALUES || collection.characters > MOST_TEXT) {
        throw error(
            place(event.getStartMark()),
            "with its aliases written out, the file would have more than %,d values or %d MiB of text"
                .formatted(MOST_VALUES, MOST_TEXT >> 20),
            "split it; long rules can go in a rules_file");
      }
    }
    return collection;
  }

  private Value scalar(ScalarEvent event, Location place) {
    String text = event.getValue();
    var value =
        new Value(event.isPlain() && NULLS.contains(text) ? Shape.NULL : Shape.SCALAR, place, text);
    if (event.isLiteral()) {
      value.verbatimStart = blockStart(text, place);
    } else if (place.line() <= lines.size()) {
      int column = place.column() + (event.isPlain() ? 0 : 1);
      if (lines.get(place.line() - 1).startsWith(text, column - 1)) {
        value.verbatimStart = new Location(file, place.line(), column);
      }
    }
    return value;
  }

  /** A literal block starts on the line after its "|", as far in as its first text. */
  private @Nullable Location blockStart(String text, Location header) {
    int index = header.line();
    for (String line : (Iterable<String>) text.lines()::iterator) {
      if (!line.isBlank()) {
        String written = index < lines.size() ? lines.get(index) : "";
        return written.endsWith(line)
            ? new Location(file, header.line() + 1, written.length() - line.length() + 1)
            : null;
      }
      index++;
    }
    return null;
  }

  private static void checkDepth(int depth, Location place) {
    if (depth > DEEPEST) {
      throw error(place, "values nest deeper than " + DEEPEST, null);
    }
  }

  private Location place(Optional<Mark> mark) {
    return mark.isEmpty()
        ? Location.of(file)
        : new Location(file, mark.get().getLine() + 1, mark.get().getColumn() + 1);
  }

  private static SandwallException error(Location place, String message, @Nullable String hint) {
    return new SandwallException(new Problem(Problem.Kind.SUITE, place, message, hint));
  }
}
