package dev.sandwall.linux.account;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Becoming another account cannot be undone, so the tests of {@code serve} try it in a process. */
class AccountTest {
  @Test
  void looksUsersUpAsIdDoes() throws IOException {
    assertThat(Account.named("nobody"))
        .contains(new Account(id("-u", "nobody"), id("-g", "nobody")));
    assertThat(Account.named("root")).contains(new Account(0, 0));
  }

  @Test
  void aNumberNeedsNoEntry() {
    assertThat(Account.named("54321")).contains(new Account(54321, 54321));
  }

  @Test
  void anUnknownNameIsAbsent() {
    assertThat(Account.named("no-such-sandwall-user")).isEmpty();
  }

  @Test
  void knowsWhetherItIsRoot() throws IOException {
    assertThat(Account.processIsRoot()).isEqualTo(id("-u", "--") == 0);
  }

  @Test
  void becomingRootIsNeverTakenForLeavingIt() throws IOException {
    boolean mayChangeGroups =
        Account.processIsRoot()
            && Files.readString(Path.of("/proc/self/setgroups")).startsWith("allow");

    assertThatThrownBy(new Account(0, 0)::become)
        .hasMessageContaining(mayChangeGroups ? "could become root again" : "setgroups");
  }

  private static int id(String option, String user) throws IOException {
    try (var output = new ProcessBuilder("id", option, user).start().getInputStream()) {
      return Integer.parseInt(new String(output.readAllBytes(), UTF_8).strip());
    }
  }
}
