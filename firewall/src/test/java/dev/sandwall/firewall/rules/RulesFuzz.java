package dev.sandwall.firewall.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.nft.LibNftables;

/** For "make fuzz": any text is outlined or refused, and any complaint about it gets a place. */
public final class RulesFuzz {
  private RulesFuzz() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    // It would name this machine's files.
    if (text.contains("include")) {
      return;
    }
    try {
      Script script = NftIncludes.expand(Rules.of(text));
      NftOutliner.outline(script);
      IptablesOutliner.outline(script, bytes.length % 2 == 0);
      assertThat(DumpErrors.explain(text, script).location()).isNotNull();
      var outcome = new LibNftables.Outcome(false, "", text, "F");
      assertThat(NftErrors.explain(outcome, script).location()).isNotNull();
    } catch (SandwallException refusal) {
      assertThat(refusal.problem().location()).isNotNull();
    } catch (SyscallException shortage) {
      assertThat(text).contains("Error: ");
    }
  }
}
