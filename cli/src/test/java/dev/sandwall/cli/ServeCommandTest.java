package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sandwall.linux.Errno;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.account.Account;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** The command inside this JVM, which therefore stays root. ServeProcessTest has the real thing. */
@Timeout(180)
class ServeCommandTest {
  private final ByteArrayOutputStream errors = new ByteArrayOutputStream();
  private final PipedOutputStream output = new PipedOutputStream();
  private final CommandLine serve =
      new CommandLine(
          new ServeCommand(
              new Terminal(
                  InputStream.nullInputStream(),
                  new PrintStream(output, false, UTF_8),
                  new PrintStream(errors, true, UTF_8),
                  false),
              _ -> () -> {}));

  @Test
  void flagsReachTheServer(@TempDir Path folder) throws Exception {
    Path token = Files.writeString(folder.resolve("token"), "\uFEFFs3cret\r\n");
    String flags = "--port 0 --runners 3 --body 1K --time 1m --threads 5 --drain-time 1s";
    var lines = new BufferedReader(new InputStreamReader(new PipedInputStream(output), UTF_8));
    var exit = new FutureTask<>(() -> serve.execute((flags + " --token-file " + token).split(" ")));
    Thread server = Thread.ofPlatform().start(exit);

    try (var client = new ServeClient(lines.readLine(), "s3cret")) {
      assertThat(client.uri.getHost()).isEqualTo("127.0.0.1");
      assertThat(client.get("/api/limits").body()).contains("\"time_ms\":60000", "\"threads\":5");
      assertThat(client.get("/metrics").body()).contains("sandwall_runners 3\n");
      assertThat(client.run("print 6 * 7").join().body()).contains("\"stdout\":\"42\"");
      assertThat(client.run("#".repeat(1024)).join().statusCode()).isEqualTo(413);
    } finally {
      server.interrupt();
    }

    assertThat(exit.get()).isZero();
    assertThat(errors.toString(UTF_8)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "--port=70000, 2, the port must be",
    "--runners=0, 2, the number of runners must be",
    "--body=1, 2, the body size must be",
    "--trusted-proxy=nginx, 2, is no address or network",
    "--token-file=/no/such/token, 2, cannot read the token from /no/such/token",
    "--host=[::x], 2, --host is no address",
    "--port=0 --ruby=/no/such/ruby, 3, /no/such/ruby"
  })
  void aMistakeIsOneLine(String flags, int exitCode, String message) {
    assertThat(serve.execute(flags.split(" "))).isEqualTo(exitCode);
    assertThat(errors.toString(UTF_8)).startsWith("sandwall: ").contains(message).hasLineCount(1);
  }

  @Test
  void aPortInUseIsNamed() throws IOException {
    try (var taken = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
      assertThat(serve.execute("--port=" + taken.getLocalPort())).isEqualTo(3);
      assertThat(errors.toString(UTF_8)).contains("port " + taken.getLocalPort(), "in use");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"root", "0", "no-such-sandwall-user"})
  void rootMustNameAnotherUser(String user) {
    assumeTrue(Account.processIsRoot());

    assertThatIllegalArgumentException()
        .isThrownBy(() -> ServePrivileges.leavingRoot(user))
        .withMessageStartingWith("--user: ");
  }

  @ParameterizedTest
  @CsvSource({
    "sandwall@.service, (?m)^ExecStart=.*",
    "kubernetes.yaml, (?m)^ +- --.*",
    "Containerfile, \"serve\".*",
    "nginx.conf, (?m)^#.*"
  })
  void theDeploymentExamplesUseRealFlags(String file, String lines) throws IOException {
    String text = Files.readString(Path.of(System.getProperty("sandwall.root"), "deploy", file));

    assertThat(
            Pattern.compile(lines)
                .matcher(text)
                .results()
                .flatMap(line -> Pattern.compile("--[a-z-]+").matcher(line.group()).results())
                .map(flag -> flag.group()))
        .isNotEmpty()
        .isSubsetOf(serve.getCommandSpec().optionsMap().keySet());
  }

  @Test
  void aMalformedQuantityNamesItsFlag() {
    Invocation run = Invocation.of("serve", "--queue-time=5");

    assertThat(run.code()).isEqualTo(2);
    assertThat(run.err()).contains("--queue-time", "'5' is not a time");
  }

  @Test
  void theFirstSignalEndsTheWaitAndTheSecondInterrupts() throws Exception {
    var sigterm = new ProcessBuilder("sh", "-c", "kill -TERM " + ProcessHandle.current().pid());
    try (var signals = new ServeSignals()) {
      sigterm.start();
      signals.await();
      assertThat(Thread.interrupted()).isFalse();

      sigterm.start();
      assertThatThrownBy(() -> Thread.sleep(Duration.ofMinutes(1)))
          .isInstanceOf(InterruptedException.class);
    }
  }

  @Test
  void leavingRootFailsIfTheKernelRefusesOrTheJdkIsOutOfReach(@TempDir Path noJdk) {
    Path jdk = Path.of(System.getProperty("java.home"));
    Runnable refused =
        () -> {
          throw new SyscallException("setgroups", Errno.EPERM);
        };

    ServePrivileges.leave(() -> {}, "ada", jdk);
    assertThatThrownBy(() -> ServePrivileges.leave(refused, "ada", jdk))
        .hasMessageContainingAll("cannot become ada (setgroups: ", "will not serve as root");
    assertThatThrownBy(() -> ServePrivileges.leave(() -> {}, "ada", noJdk))
        .hasMessageStartingWith("ada cannot read the JDK in " + noJdk);
  }

  @Test
  void theManualListsRealFlags() throws IOException {
    String page =
        Files.readString(Path.of(System.getProperty("sandwall.root"), "docs/playground.md"));

    assertThat(Pattern.compile("(?<=`)--[a-z-]+").matcher(page).results().map(flag -> flag.group()))
        .hasSameElementsAs(
            serve.getCommandSpec().optionsMap().keySet().stream()
                .filter(flag -> !flag.matches("-h|--help"))
                .toList());
  }

  @Test
  void choosingTheUserDoesNotLeaveRootYet() {
    boolean wasRoot = Account.processIsRoot();

    assertThat(ServePrivileges.leavingRoot("nobody")).isNotNull();
    assertThat(Account.processIsRoot()).isEqualTo(wasRoot);
  }
}
