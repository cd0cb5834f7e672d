package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sandbox in a JVM of another user, of a hampered one, and of one that dies. */
class HostProcessTest {
  @TempDir Path folder;

  @Test
  void theAcceptanceCasesPassWithoutRoot() throws IOException {
    assertThat(outputOf(unprivileged(), "acceptance")).isEqualTo("20 passed\n");
  }

  @Test
  void itWorksAsRootOfAnUnprivilegedUsersNamespace() throws IOException {
    assertThat(outputOf(unprivileged("unshare", "--map-root-user", "--net"), "once"))
        .startsWith("{\"status\":\"ok\"");
  }

  @Test
  void nothingRunsWhereTheThreadLimitWouldNotBind() throws IOException {
    String result = outputOf(List.of("unshare", "--map-root-user"), "once");

    if (OtherJvm.isHostsRoot()) {
      assertThat(result).contains("sandbox_failure", "it is the host's root").doesNotContain("ran");
    } else {
      assertThat(result).startsWith("{\"status\":\"ok\"");
    }
  }

  @Test
  void nothingRunsWhereUserNamespacesAreDenied() throws IOException {
    // The setting belongs to the user namespace made here.
    String deny = "echo 0 >/proc/sys/user/max_user_namespaces && exec \"$@\"";
    List<String> wrapper = unprivileged("unshare", "--map-root-user", "sh", "-c", deny, "sh");

    assertThat(outputOf(wrapper, "once"))
        .contains("\"sandbox_failure\",\"exit_code\":125", "raise user.max_*_namespaces");
  }

  @Test
  void guestsDieWithAJvmThatIsKilled() throws IOException {
    Process jvm = OtherJvm.start(folder, List.of(), "hold");
    List<ProcessHandle> processes;
    try {
      assertThat(jvm.inputReader(UTF_8).readLine()).isEqualTo("up");
      processes = jvm.descendants().toList();
      // One running and two waiting, each under its bubblewrap.
      assertThat(processes).hasSize(6).noneMatch(Guests::hasEnded);
    } finally {
      jvm.destroyForcibly();
    }
    Guests.await(() -> processes.stream().allMatch(Guests::hasEnded));
  }

  private static List<String> unprivileged(String... wrapper) {
    var command = new ArrayList<String>();
    if (OtherJvm.isHostsRoot()) {
      command.addAll(List.of("setpriv", "--reuid=64321", "--regid=64321", "--clear-groups"));
    }
    command.addAll(List.of(wrapper));
    return command;
  }

  private String outputOf(List<String> wrapper, String task) throws IOException {
    Process jvm = OtherJvm.start(folder, wrapper, task);
    String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);
    jvm.onExit().join();
    return output;
  }
}
