package dev.sandwall.firewall.rules;

import dev.sandwall.firewall.Location;
import java.util.ArrayList;
import java.util.List;

/** The lines that a tool is given, each with the place where the user wrote it. */
final class Script {
  private final List<String> lines = new ArrayList<>();
  private final List<Location> places = new ArrayList<>();

  void add(String line, Location place) {
    lines.add(line);
    places.add(place);
  }

  int lineCount() {
    return lines.size();
  }

  /** A line by its number, from 1. Tools report a missing end one line past the last. */
  String line(int number) {
    return lines.get(index(number));
  }

  /** The user's place for a line and column of this script; a column of 0 is unknown. */
  Location place(int number, int column) {
    Location start = places.get(index(number));
    return column == 0 || start.column() == 0
        ? start.withoutColumn()
        : new Location(start.file(), start.line(), start.column() + column - 1);
  }

  String text() {
    return String.join("\n", lines) + "\n";
  }

  private int index(int number) {
    return Math.clamp(number - 1L, 0, lines.size() - 1);
  }
}
