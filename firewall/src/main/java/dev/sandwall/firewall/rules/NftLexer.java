package dev.sandwall.firewall.rules;

/** Cuts nft text into words, strings, braces and statement ends. It knows no keyword. */
final class NftLexer {
  enum Kind {
    WORD,
    STRING,
    OPEN,
    CLOSE,
    /** A semicolon or the end of a line. */
    SEPARATOR,
    END
  }

  /**
   * One piece of the text.
   *
   * @param value its text, without a string's quotes
   * @param line counted from 1
   */
  record Token(Kind kind, String value, int start, int end, int line) {
    boolean is(String word) {
      return kind == Kind.WORD && value.equals(word);
    }
  }

  private final String text;
  private int position;
  private int line = 1;

  NftLexer(String text) {
    this.text = text;
  }

  Token next() {
    skipBlanks();
    int start = position;
    int startLine = line;
    if (position == text.length()) {
      return new Token(Kind.END, "", start, start, line);
    }
    char first = advance();
    Kind kind =
        switch (first) {
          case '\n', ';' -> Kind.SEPARATOR;
          case '{' -> Kind.OPEN;
          case '}' -> Kind.CLOSE;
          case '"' -> Kind.STRING;
          default -> Kind.WORD;
        };
    if (kind == Kind.STRING) {
      int close = text.indexOf('"', position);
      int end = close < 0 ? text.length() : close;
      while (position < Math.min(end + 1, text.length())) {
        advance();
      }
      return new Token(kind, text.substring(start + 1, end), start, position, startLine);
    }
    while (kind == Kind.WORD && position < text.length() && !endsWord()) {
      position++;
    }
    return new Token(kind, text.substring(start, position), start, position, startLine);
  }

  private void skipBlanks() {
    while (position < text.length()) {
      char c = text.charAt(position);
      if (c == ' ' || c == '\t') {
        position++;
      } else if (isContinuation()) {
        position++;
        advance();
      } else if (c == '#') {
        skipComment();
      } else {
        return;
      }
    }
  }

  // nft takes a comment that fills its line together with the line's end, so that it may stand
  // inside a continued statement.
  private void skipComment() {
    int lineStart = text.lastIndexOf('\n', position) + 1;
    boolean fillsLine = text.substring(lineStart, position).isBlank();
    int end = text.indexOf('\n', position);
    position = end < 0 ? text.length() : end;
    if (fillsLine && end >= 0) {
      advance();
    }
  }

  private boolean endsWord() {
    char c = text.charAt(position);
    return switch (c) {
      case ' ', '\t', '\n', ';', '{', '}', '"', '#' -> true;
      default -> c == '\\' && isContinuation();
    };
  }

  private boolean isContinuation() {
    return text.startsWith("\\\n", position);
  }

  private char advance() {
    char c = text.charAt(position++);
    if (c == '\n') {
      line++;
    }
    return c;
  }
}
