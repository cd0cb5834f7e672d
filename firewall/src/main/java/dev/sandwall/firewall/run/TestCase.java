package dev.sandwall.firewall.run;

import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.Problem;

/** One entry of a suite. */
public sealed interface TestCase permits FirewallTest, TestCase.Invalid {
  String name();

  Location location();

  /** An entry, or a whole file, that could not be read. It is an error that stops no other test. */
  record Invalid(String name, Location location, Problem problem) implements TestCase {}
}
