package dev.sandwall.firewall.run;

import dev.sandwall.firewall.SandwallException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which tests run. An entry that could not be read is never filtered out by name, since its name
 * may be the part that is wrong.
 *
 * @param name a pattern found anywhere in a test's name
 * @param shard this run's share, from 1: the selected tests are dealt out in turn
 */
public record Selection(@Nullable Pattern name, int shard, int shards) {
  public static final Selection ALL = new Selection(null, 1, 1);

  public Selection {
    if (shard < 1 || shard > shards) {
      throw SandwallException.badInput("a shard is I/N, with I from 1 to N");
    }
  }

  public List<TestCase> of(List<TestCase> tests) {
    var selected = new ArrayList<TestCase>();
    int matched = 0;
    for (TestCase test : tests) {
      if (name == null || test instanceof TestCase.Invalid || name.matcher(test.name()).find()) {
        if (matched++ % shards == shard - 1) {
          selected.add(test);
        }
      }
    }
    if (selected.isEmpty()) {
      throw SandwallException.badInput(
          matched == 0
              ? "no test's name matches \"" + name + "\""
              : "shard " + shard + "/" + shards + " has none of the " + matched + " test(s)");
    }
    return selected;
  }
}
