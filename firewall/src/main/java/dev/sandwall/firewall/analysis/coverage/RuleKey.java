package dev.sandwall.firewall.analysis.coverage;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.rules.Rule;
import java.nio.file.Path;
import java.util.Objects;

/** What makes rules of different labs the same rule: they were written in the same place. */
record RuleKey(String file, int line, int column, String chain, String text) {
  static RuleKey of(Rule rule) {
    Location place = Objects.requireNonNullElse(rule.location(), Location.of(""));
    return new RuleKey(
        place.file().isEmpty() ? "" : Path.of(place.file()).toAbsolutePath().normalize().toString(),
        place.line(),
        place.column(),
        String.join(" ", rule.family(), rule.table(), rule.chain()),
        rule.text());
  }
}
