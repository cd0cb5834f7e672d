package dev.sandwall.cli;

import static dev.sandwall.cli.Launcher.after;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a machine lacks, or runs out of, is named with its remedy and is never a result. */
class PoorMachineTest {
  private static final Path QUICK_START = Launcher.ROOT.resolve("examples/quickstart.yaml");
  private static final String SMALL = "{rules: table t, packets: [{}]}";

  @TempDir Path folder;

  @Test
  void withoutNamespacesItNamesTheRemedy() throws IOException {
    List<String> none = after("echo 0 > /proc/sys/user/max_net_namespaces");
    Invocation test = Launcher.run(none, "test", QUICK_START);
    assertThat(test.code()).isEqualTo(3);
    assertThat(test.err()).contains("sandwall doctor");
    assertThat(Launcher.run(none, "nse-runner", "--file", QUICK_START).code()).isEqualTo(1);
    Invocation doctor = Launcher.run(none, "doctor");
    assertThat(doctor.code()).isEqualTo(3);
    assertThat(doctor.out()).contains("MISSING network namespaces", "user.max_net_namespaces");
  }

  @ParameterizedTest
  @CsvSource({
    "kernel/apparmor_restrict_unprivileged_userns, 1, AppArmor restricts",
    "kernel/unprivileged_userns_clone, 0, kernel.unprivileged_userns_clone=1",
    "kernel/other, 0, a container needs --privileged"
  })
  void doctorTellsWhyUserNamespacesAreRefused(String sysctl, String value, String remedy)
      throws IOException {
    // A process whose ids are not mapped may make no user namespace.
    String script =
        "mount -t tmpfs none /proc/sys; mkdir /proc/sys/kernel; echo %s > /proc/sys/%s; set -- unshare -U \"$@\""
            .formatted(value, sysctl);
    Invocation doctor = Launcher.run(after(script), "doctor");
    assertThat(doctor.out()).contains("MISSING network namespaces", remedy);
    assertThat(doctor.code()).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mount --bind -o ro /proc/sys /proc/sys                               | 3 | /proc/sys must be writable
          for l in /usr/lib/*/libnftables.so.1; do mount --bind /dev/null $l; done | 3 | libnftables.so.1 is not installed
          for l in /usr/lib/*/libpcap.so.0.8; do mount --bind /dev/null $l; done | 0 | libpcap.so.0.8 is not installed
          mount --bind /dev/null /usr/sbin/ipset                               | 0 | install the ipset package
          mount -t tmpfs none /dev/net                                         | 0 | /dev/net/tun must exist
          echo 0 > /proc/sys/user/max_pid_namespaces                           | 0 | cannot make a PID namespace
          echo 0 > /proc/sys/user/max_mnt_namespaces                           | 0 | user.max_mnt_namespaces
          """)
  void doctorNamesWhatIsMissing(String damage, int code, String remedy) throws IOException {
    Invocation doctor = Launcher.run(after(damage), "doctor");
    assertThat(doctor.out()).contains("MISSING", remedy);
    assertThat(doctor.code()).isEqualTo(code);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ulimit -n 200                                  | Too many open files
          echo 40 > /proc/sys/user/max_net_namespaces    | user.max_net_namespaces
          """)
  void aTestThatRunsOutIsAnErrorAndTheOneBeforeItStands(String limit, String remedy)
      throws IOException {
    var hosts = new StringBuilder();
    for (int i = 0; i < 150; i++) {
      hosts.append("h").append(i).append(": {interface: lan}, ");
    }
    String large =
        "{name: large, rules: table t, topology: {interfaces: {lan: {}}, hosts: {%s}}, steps: [{link: {interface: lan, state: down}}]}"
            .formatted(hosts);
    Path suite = suite(SMALL, large);
    assertThat(Invocation.of("test", suite).code()).isZero();

    Invocation result = Launcher.run(after(limit), "test", "--jobs", "1", suite);
    assertThat(result.out())
        .contains("ERROR large", "setup error", remedy, "1 passed, 0 failed, 1 error");
    assertThat(result.err()).isEmpty();
    assertThat(result.code()).isEqualTo(3);
    assertThat(
            Launcher.run(after(limit), "nse-runner", "--file", suite(large), "--report-dir", folder)
                .out())
        .contains("[SETUP ERROR]");
    assertThat(folder.resolve("report.json")).content().contains("setup_error");
  }

  @Test
  void listenersThatRunOutOfDescriptorsAreGivenBack() throws IOException {
    var forwards = new StringBuilder();
    for (int port = 1000; port < 1200; port++) {
      forwards.append("tcp dport %d redirect to %d; ".formatted(port, port + 1000));
    }
    String connect =
        "{rules: 'table t { chain c { type nat hook prerouting priority 0; %s }; }', steps: [{connect: {dst_port: 1000, expected_result: connected}}]}"
            .formatted(forwards);
    Invocation result =
        Launcher.run(after("ulimit -n 200"), "test", "--jobs", "1", suite(connect, SMALL));
    assertThat(result.out()).contains("socket: Too many open files", "1 passed, 0 failed, 1 error");
  }

  @Test
  void tooFewDescriptorsToStartAreRefusedAtOnce() throws IOException {
    assertThat(Launcher.run(after("ulimit -n 30"), "test", QUICK_START))
        .isEqualTo(new Invocation(3, "", "sandwall: too few open files: raise \"ulimit -n\"\n"));
  }

  @Test
  void runningOutOfMemoryIsNoStackTrace() throws IOException {
    Path suite = suite("0, ".repeat(3_000_000) + SMALL);
    var small = after("export JAVA_TOOL_OPTIONS=\"$JAVA_TOOL_OPTIONS -Xmx70m\"");
    Invocation result = Launcher.run(small, "test", suite);
    assertThat(result.err())
        .startsWith("sandwall: setup error: out of memory")
        .contains("-Xmx")
        .hasLineCount(2);
    assertThat(result.code()).isEqualTo(3);
  }

  @Test
  void aFullDiskFailsTheRunThatWasToWriteThere() throws IOException {
    Path disk = Files.createDirectory(folder.resolve("disk"));
    List<String> full =
        after("mount -t tmpfs -o size=4k none %1$s; echo > %1$s/last".formatted(disk));
    Path sweep = suite(SMALL, "{rules: table t, packets: [{dst_port: 1-1000}]}");

    Invocation pcap = Launcher.run(full, "test", sweep, "--pcap", disk);
    assertThat(pcap.out())
        .contains("cannot write " + disk, "No space left", "0 passed, 0 failed, 2 errors");
    assertThat(pcap.code()).isEqualTo(3);
    Invocation junit = Launcher.run(full, "test", sweep, "--junit", disk.resolve("junit.xml"));
    assertThat(junit.err()).contains("junit.xml", "No space left");
    assertThat(junit.code()).isGreaterThan(1);
  }

  @Test
  void aResolverFileThatLinksIntoRunIsReplacedToo() throws IOException {
    String script = "mount -t tmpfs none /etc; ln -s ../run/resolve/stub.conf /etc/resolv.conf";
    Path suite =
        suite(
            "{steps: [{run: {command: cat /etc/resolv.conf, expected_output: nameserver 10.0.0.2}}]}");
    assertThat(Launcher.run(after(script), "test", suite).out()).startsWith("1 passed");
  }

  @Test
  void whatThisUserMayNotReadIsNamed() throws IOException {
    Path closed = Files.createDirectories(folder.resolve("closed"));
    Path secret = suite(SMALL);
    for (Path file : List.of(closed, secret)) {
      Files.setPosixFilePermissions(file, Set.of());
    }
    var plainRoot =
        List.of("setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all");
    Invocation result = Launcher.run(plainRoot, "test", secret, closed);
    assertThat(result.out())
        .contains(
            "cannot read " + secret + ": permission denied",
            "cannot list " + closed + ": permission denied");
    assertThat(result.code()).isEqualTo(2);
  }

  @Test
  void aMissingSystemProgramIsNotCalledACrash() throws IOException {
    Invocation result =
        Launcher.run(after("mount --bind /dev/null /usr/bin/setpriv"), "test", QUICK_START);
    assertThat(result.err()).endsWith("install util-linux and coreutils\n");
    assertThat(result.code()).isEqualTo(3);
  }

  @Test
  void aProgramIsNotStartedWithTheLastDescriptors() throws IOException {
    Path suite = suite("{steps: [{run: {command: 'true'}}]}");
    assertThat(Launcher.run(after("ulimit -n 200"), "test", suite).code()).isZero();
    Invocation result = Launcher.run(after("ulimit -n 70"), "test", suite);
    assertThat(result.out()).contains("open /dev/null: Too many open files", "ulimit -n");
    assertThat(result.code()).isEqualTo(3);
  }

  private Path suite(String... tests) throws IOException {
    return Files.writeString(
        Files.createTempFile(folder, "suite", ".yaml"),
        "tests: [" + String.join(", ", tests) + "]");
  }
}
