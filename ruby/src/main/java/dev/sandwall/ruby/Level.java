package dev.sandwall.ruby;

/** How much a script may do, as {@code $SAFE} once said. */
public enum Level {
  /** The script has a private folder for scratch files. */
  STANDARD,
  /** No file system is writable. */
  STRICT;

  static Level parse(String text) {
    for (Level level : values()) {
      if (level.name().equalsIgnoreCase(text.strip())) {
        return level;
      }
    }
    throw new IllegalArgumentException("must be standard or strict");
  }
}
