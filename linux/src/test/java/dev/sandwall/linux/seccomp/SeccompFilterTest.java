package dev.sandwall.linux.seccomp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandwall.linux.Errno;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.seccomp.SeccompFilter.Action;
import dev.sandwall.linux.seccomp.SeccompFilter.Condition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SeccompFilterTest {
  @TempDir Path folder;

  @Test
  void theKernelAppliesARuleOnlyWhereItsConditionHolds() throws IOException {
    try (var filter = new SeccompFilter(Action.ALLOW)) {
      filter.add(Action.failWith(Errno.EXDEV), "kill", Condition.intEquals(1, 0));
      // Only 32-bit architectures have this one.
      filter.add(Action.failWith(Errno.EXDEV), "mmap2");

      assertThat(runUnder(filter, "kill -CONT $$ && echo sent")).isEqualTo("sent\n");
      assertThat(runUnder(filter, "kill -0 $$ && echo sent")).contains("cross-device link");
    }
  }

  @Test
  void refusesWhatLibseccompDoesNotKnow() {
    assertThat(SeccompFilter.knows("read")).isTrue();
    assertThat(SeccompFilter.knows("raed")).isFalse();
    assertThatThrownBy(() -> new SeccompFilter(new Action(0x12340000)))
        .isInstanceOf(IllegalArgumentException.class);
    try (var filter = new SeccompFilter(Action.ALLOW)) {
      Action deny = Action.failWith(Errno.EPERM);
      assertThatThrownBy(() -> filter.add(deny, "raed")).hasMessageContaining("raed");
      assertThatThrownBy(() -> filter.add(deny, "read", Condition.intEquals(9, 0)))
          .isInstanceOf(SyscallException.class)
          .hasMessageStartingWith("seccomp_rule_add read");
    }
  }

  private String runUnder(SeccompFilter filter, String script) throws IOException {
    Path program = Files.write(folder.resolve("filter.bpf"), filter.compile());
    var command =
        new ProcessBuilder("bwrap", "--ro-bind", "/", "/", "--seccomp", "0", "sh", "-c", script)
            .redirectInput(program.toFile())
            .redirectErrorStream(true);
    command.environment().put("LC_ALL", "C");
    return new String(command.start().getInputStream().readAllBytes(), UTF_8);
  }
}
