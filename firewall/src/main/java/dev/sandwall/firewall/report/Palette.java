package dev.sandwall.firewall.report;

import dev.sandwall.firewall.step.Status;

/** Colours for a terminal, or none. */
public enum Palette {
  PLAIN,
  ANSI;

  public String of(Status status, String text) {
    return paint(
        switch (status) {
          case PASSED -> "32";
          case FAILED -> "1;31";
          case ERROR -> "1;33";
        },
        text);
  }

  public String faint(String text) {
    return paint("2", text);
  }

  /** Users' text, without the control characters that could pass for our own output. */
  public static String safe(String text) {
    var safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      safe.append(c == '\t' || c == '\n' ? ' ' : Character.isISOControl(c) ? '\ufffd' : c);
    }
    return safe.toString();
  }

  private String paint(String code, String text) {
    return this == PLAIN ? text : "\033[" + code + "m" + text + "\033[0m";
  }
}
