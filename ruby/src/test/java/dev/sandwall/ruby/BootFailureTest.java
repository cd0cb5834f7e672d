package dev.sandwall.ruby;

import static dev.sandwall.ruby.Jails.GUARDED;
import static dev.sandwall.ruby.Jails.PATIENT;
import static dev.sandwall.ruby.Jails.run;
import static dev.sandwall.ruby.Jails.script;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A guest that does not get as far as its script. */
class BootFailureTest {
  private final List<ProcessHandle> others = sharedGuests();

  @TempDir Path folder;

  @Test
  void aGuestThatEndsSilentlyIsAFailureAndLeavesNoProcess() throws IOException {
    List<ProcessHandle> before = ProcessHandle.current().children().toList();

    assertThat(failureWith(Programs.find("true", "coreutils")))
        .startsWith("the jail did not start: it ended without a word; run `sandwall doctor`");
    assertThat(ProcessHandle.current().children()).isSubsetOf(before);
  }

  @Test
  void anInterpreterThatTheGuestCannotRunIsNamed() throws IOException {
    Path unusable = Files.createFile(folder.resolve("unusable"));

    assertThat(failureWith(unusable))
        .contains("unusable", "where an unprivileged user can read it");
  }

  @Test
  void aGuestThatDiesBeforeItIsSealedIsAFailure() throws Exception {
    try (var sandbox = Jails.builder().pool(1).build()) {
      ProcessHandle guest = stopItsGuest(sandbox);
      Run run = sandbox.start(script("puts :ran"), OutputListener.NONE);
      Guests.await(() -> run.usage().memoryBytes() > 0);

      guest.destroyForcibly();

      assertThat(run.await().status()).isEqualTo(Status.SANDBOX_FAILURE);
      assertThat(run.await().stdout()).isEmpty();
    }
  }

  @Test
  void aGuestThatNeverTakesItsScriptMeetsTheTimeLimit() throws Exception {
    Request large =
        Request.of(new byte[1 << 20]).withLimits(PATIENT.withTime(Duration.ofMillis(100)));
    try (var sandbox = Jails.builder().pool(1).build()) {
      stopItsGuest(sandbox);

      assertThat(sandbox.run(large).status()).isEqualTo(Status.TIME_LIMIT);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "pipe2: Too many open files, ulimit -n",
    "bwrap: Creating new namespace failed: nesting depth exceeded (ENOSPC), user.max_*_namespaces",
    "bwrap: setting up uid map: Permission denied, apparmor_restrict_unprivileged_userns",
    "it is the host's root, not as root under unshare -r"
  })
  void eachCauseHasItsRemedy(String cause, String remedy) {
    SandboxException explained = BootFailure.explain(new IOException(cause + " \nmore"));

    assertThat(explained.problem()).isEqualTo("the jail did not start: " + cause);
    assertThat(explained.remedy()).contains(remedy);
  }

  @Test
  void aMissingProgramNamesItsPackage() {
    assertThatThrownBy(() -> Programs.find("no-such-sandwall-program", "its-package"))
        .hasMessage("no-such-sandwall-program is not on PATH; install the package its-package");
  }

  /** The real Ruby answers the survey, but for the program that guests are to run. */
  private String failureWith(Path executable) throws IOException {
    Path ruby =
        Files.writeString(
            folder.resolve("ruby"),
            "#!/bin/sh\n'%s' \"$@\" | LC_ALL=C sed '3s|.*|executable %s|'"
                .formatted(Jails.RUBY, executable));
    Files.setPosixFilePermissions(ruby, PosixFilePermissions.fromString("rwx------"));
    try (var sandbox = Sandbox.builder().ruby(ruby).build()) {
      Result result = sandbox.run(script(""));
      assertThat(result.status()).isEqualTo(Status.SANDBOX_FAILURE);
      return result.message();
    }
  }

  private static List<ProcessHandle> sharedGuests() {
    GUARDED.awaitReady();
    return Guests.all();
  }

  private ProcessHandle stopItsGuest(Sandbox sandbox) throws Exception {
    sandbox.awaitReady();
    ProcessHandle guest =
        Guests.all().stream().filter(each -> !others.contains(each)).findFirst().orElseThrow();
    assertThat(new ProcessBuilder("sh", "-c", "kill -STOP " + guest.pid()).start().waitFor())
        .isZero();
    return guest;
  }
}
