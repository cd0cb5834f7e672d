package dev.sandwall.firewall;

/** A place in a file that the user edits. Lines and columns count from 1; 0 is unknown. */
public record Location(String file, int line, int column) {
  public static Location of(String file) {
    return new Location(file, 0, 0);
  }

  public Location withoutColumn() {
    return new Location(file, line, 0);
  }

  @Override
  public String toString() {
    return file + (line > 0 ? ":" + line : "") + (line > 0 && column > 0 ? ":" + column : "");
  }
}
