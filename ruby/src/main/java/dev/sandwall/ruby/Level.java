package dev.sandwall.ruby;

/** How much a script may do, as {@code $SAFE} once said. */
public enum Level {
  /** The script has a private folder for scratch files. */
  STANDARD,
  /** No file system is writable. */
  STRICT
}
