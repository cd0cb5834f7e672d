package dev.sandwall.firewall.analysis.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sandwall.firewall.report.Palette;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** One static HTML file. Text goes in only through methods that escape it. */
final class Page {
  private final StringBuilder html = new StringBuilder();
  private final Deque<String> open = new ArrayDeque<>();

  Page(String title) {
    html.append(
        """
        <!DOCTYPE html>
        <html lang="en"><head><meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
        """);
    element("title", "", title);
    html.append("<style>\n").append(style()).append("</style></head>\n");
    begin("body", "").element("h1", "", title);
  }

  /** The attributes are markup of our own. */
  Page begin(String tag, String attributes) {
    html.append('<').append(tag).append(attributes.isEmpty() ? "" : " " + attributes).append('>');
    open.push(tag);
    return this;
  }

  Page end() {
    String tag = open.pop();
    html.append("</").append(tag).append(tag.matches("span|code|b|td|th") ? ">" : ">\n");
    return this;
  }

  Page element(String tag, String attributes, String text) {
    return begin(tag, attributes).text(text).end();
  }

  Page text(String text) {
    html.append(Palette.safe(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"));
    return this;
  }

  Page heading(String text) {
    return element("h2", "", text);
  }

  /** Opens a table that scrolls sideways by itself. Two ends close it. */
  Page table(String attributes, List<String> headings) {
    begin("div", "class='wide'").begin("table", attributes).begin("tr", "");
    headings.forEach(heading -> element("th", "scope='col'", heading));
    return end();
  }

  Page list(List<String> items) {
    begin("ul", "");
    items.forEach(item -> element("li", "", item));
    return end();
  }

  String finish() {
    while (!open.isEmpty()) {
      end();
    }
    return html + "</html>\n";
  }

  private static String style() {
    try (InputStream in = Page.class.getResourceAsStream("page.css")) {
      return new String(requireNonNull(in).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
