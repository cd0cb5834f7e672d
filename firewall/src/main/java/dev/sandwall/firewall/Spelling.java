package dev.sandwall.firewall;

import java.util.Arrays;
import java.util.Collection;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Suggests what a mistyped name was meant to be. */
public final class Spelling {
  private static final int LONGEST_COMPARED = 64;

  private Spelling() {}

  /** A hint that names the nearest of the choices, and lists them all unless it is close. */
  public static String suggest(String typed, Collection<String> choices) {
    String word =
        typed.substring(0, Math.min(typed.length(), LONGEST_COMPARED)).toLowerCase(Locale.ROOT);
    String nearest = "";
    int least = Integer.MAX_VALUE;
    for (String choice : choices) {
      int distance = distance(word, choice.toLowerCase(Locale.ROOT));
      if (distance < least) {
        least = distance;
        nearest = choice;
      }
    }
    String question = "did you mean \"" + nearest + "\"?";
    return least <= 2 ? question : question + " The choices are " + String.join(", ", choices);
  }

  /**
   * A hint about the first character of a line that looks like a space, a quote or a dash but is
   * none.
   */
  public static @Nullable String lookAlike(String line) {
    for (int i = 0; i < line.length(); i++) {
      char c = line.charAt(i);
      int type = Character.getType(c);
      boolean deceives =
          type == Character.SPACE_SEPARATOR
              || type == Character.FORMAT
              || type == Character.DASH_PUNCTUATION
              || type == Character.INITIAL_QUOTE_PUNCTUATION
              || type == Character.FINAL_QUOTE_PUNCTUATION;
      if ((c > 127 && deceives) || c == '\033') {
        return "the line holds U+%04X %s, as text pasted from a page or a terminal does: retype it"
            .formatted((int) c, Character.getName(c));
      }
    }
    return null;
  }

  private static int distance(String from, String to) {
    int[] row = new int[to.length() + 1];
    Arrays.setAll(row, j -> j);
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
