package dev.sandwall.firewall.suite;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value in a YAML or JSON file. Reading it as what it is not throws, with its place. */
public final class Value {
  enum Shape {
    NULL("nothing"),
    SCALAR("a single value"),
    LIST("a list"),
    MAPPING("a mapping");

    final String words;

    Shape(String words) {
      this.words = words;
    }
  }

  final Shape shape;
  private final Location location;
  private final String text;

  /** A list's items, or a mapping's keys and values in turn. */
  final List<Value> children;

  /** Where the text starts, if it stands in the file line for line. */
  @Nullable Location verbatimStart;

  boolean anchored;

  // Its size with every alias written out.
  long values = 1;
  long characters;

  int depth;

  Value(Shape shape, Location location, String text) {
    this.shape = shape;
    this.location = location;
    this.text = text;
    this.children = shape == Shape.LIST || shape == Shape.MAPPING ? new ArrayList<>() : List.of();
    this.characters = text.length();
  }

  public Location location() {
    return location;
  }

  public boolean isList() {
    return shape == Shape.LIST;
  }

  public boolean isMapping() {
    return shape == Shape.MAPPING;
  }

  public String text() {
    require(Shape.SCALAR);
    return text;
  }

  /** Parses the text, and gives this place to any complaint. */
  public <T> T as(Function<String, T> parser) {
    String scalar = text();
    return here(() -> parser.apply(scalar));
  }

  public int integer(int least, int most) {
    try {
      String digits = text().strip();
      int number =
          digits.startsWith("0x")
              ? Integer.parseInt(digits.substring(2), 16)
              : Integer.parseInt(digits);
      if (number >= least && number <= most) {
        return number;
      }
    } catch (NumberFormatException e) {
      // Reported below.
    }
    throw error("\"" + text + "\" is not a whole number from " + least + " to " + most, null);
  }

  public boolean bool() {
    return switch (text().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw error("\"" + text + "\" is neither true nor false", null);
    };
  }

  /** The choice whose label this is, in any letter case. */
  public <T> T choice(List<T> choices, Function<T, String> label) {
    String typed = text().strip().replace('_', '-');
    for (T choice : choices) {
      if (label.apply(choice).replace('_', '-').equalsIgnoreCase(typed)) {
        return choice;
      }
    }
    throw error(
        "unknown value \"" + text + "\"",
        Spelling.suggest(text, choices.stream().map(label).toList()));
  }

  public List<Value> list() {
    require(Shape.LIST);
    return children;
  }

  /** A list that is not empty. */
  public List<Value> items() {
    if (list().isEmpty()) {
      throw error("the list is empty", null);
    }
    return children;
  }

  /** Reads each item of a list that is not empty, or this value alone. */
  public <T> List<T> oneOrMore(Function<Value, T> reader) {
    var read = new ArrayList<T>();
    for (Value item : isList() ? items() : List.of(this)) {
      read.add(reader.apply(item));
    }
    return read;
  }

  /** A mapping that may have only these keys. */
  public Fields fields(List<String> allowed) {
    Fields fields = fields();
    fields.allowOnly(allowed, _ -> false);
    return fields;
  }

  /** A mapping whose keys the user chooses. */
  public Fields fields() {
    require(Shape.MAPPING);
    return new Fields(this);
  }

  /** Runs the work, and gives this place to any complaint that has none. */
  public <T> T here(Supplier<T> work) {
    try {
      return work.get();
    } catch (SandwallException e) {
      throw new SandwallException(e.problem().orAt(location));
    }
  }

  public SandwallException error(String message, @Nullable String hint) {
    return new SandwallException(new Problem(Problem.Kind.SUITE, location, message, hint));
  }

  private void require(Shape wanted) {
    if (shape != wanted) {
      throw error("expected " + wanted.words + " here, but found " + shape.words, null);
    }
  }
}
