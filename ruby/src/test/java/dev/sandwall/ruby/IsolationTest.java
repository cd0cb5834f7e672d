package dev.sandwall.ruby;

import static dev.sandwall.ruby.Jails.KERNEL_ONLY;
import static dev.sandwall.ruby.Jails.output;
import static dev.sandwall.ruby.Jails.plain;
import static dev.sandwall.ruby.Jails.run;
import static dev.sandwall.ruby.Jails.script;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.ruby.Jails.Dialogue;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a script can see and reach, with the prelude's refusals left out. */
class IsolationTest {
  @TempDir Path folder;

  @Test
  void aHostFileThatAnyoneMayReadIsOutOfReach() throws IOException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    Path secret = Files.writeString(folder.resolve("secret"), "host");
    String code =
        """
        ["%1$s", "/usr/..%1$s", "../..%1$s"].each do |path|
          print Dir.chdir("/usr/lib") { File.read(path) }
        rescue Errno::ENOENT
          print "-"
        end
        """
            .formatted(secret);

    assertThat(plain(folder, code).stdout()).isEqualTo("hosthosthost");
    assertThat(output(KERNEL_ONLY.run(script(code)))).isEqualTo("---");
  }

  @Test
  void theJailHoldsRubyAndNothingElse() {
    String code =
        """
        require "find"
        Find.find("/") do |path|
          Find.prune if path.match?(%r{/(ruby|gems|rubygems-integration|zoneinfo|C.utf8)\\z})
          puts path if File.file?(path) || File.chardev?(path)
        end
        """;
    List<String> files = output(KERNEL_ONLY.run(script(code))).lines().toList();

    assertThat(files).anyMatch(file -> file.contains("/libc.so"));
    assertThat(files)
        .filteredOn(file -> !file.matches(".*\\.so[.0-9]*|.*/ruby[.0-9]*"))
        .containsExactlyInAnyOrder(
            "/loader.rb", "/tmp/main.rb", "/dev/null", "/dev/zero", "/dev/urandom");
    assertThat(files).hasSizeLessThan(40);
  }

  @Test
  void rubysOwnFilesAreReadOnly() {
    String code =
        """
        require "rbconfig"
        [RbConfig::CONFIG["rubylibdir"], "/", "/usr", "/usr/lib", "/dev", "/tmp"].each do |folder|
          Dir.mkdir("#{folder}/new")
          puts folder
        rescue Errno::EROFS
        end
        """;
    assertThat(output(KERNEL_ONLY.run(script(code)))).isEqualTo("/tmp\n");
  }

  @Test
  void theEnvironmentHoldsOnlyTheLocale() {
    assertThat(System.getenv()).containsKey("PATH");
    assertThat(output(KERNEL_ONLY.run(script("print ENV.to_a.join('=')"))))
        .isEqualTo("LANG=C.UTF-8");
  }

  @Test
  void aLoopbackListenerIsOutOfReach() throws IOException {
    try (var listener = ServerSocketChannel.open();
        var networked = Jails.builder().shareCallersNetwork().build()) {
      listener.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0));
      listener.configureBlocking(false);
      Request connect =
          script(
              "require 'socket'; TCPSocket.new('127.0.0.1', %d).close"
                  .formatted(listener.socket().getLocalPort()));

      assertThat(KERNEL_ONLY.run(connect).message()).isNotNull();
      assertThat(Jails.GUARDED.run(connect).status()).isEqualTo(Status.REFUSED);
      assertThat(listener.accept()).isNull();

      assertThat(output(networked.run(connect))).isEmpty();
      listener.configureBlocking(true);
      try (SocketChannel accepted = listener.accept()) {
        assertThat(accepted.isConnected()).isTrue();
      }
    }
  }

  @Test
  void theWiderProfileAddsTcpAndUdpAndNothingElse() {
    String code =
        """
        require "socket"
        [%i[INET STREAM], %i[INET DGRAM], %i[UNIX STREAM], [16, :RAW], [:INET, :RAW, 1]].each do |kind|
          print Socket.new(*kind).class, " "
        rescue Errno::EPERM
          print "- "
        end
        system("true")
        """;
    try (var networked = Jails.builder().shareCallersNetwork().build()) {
      Result result = networked.run(script(code));
      assertThat(result.stdout()).isEqualTo("Socket Socket - - - ");
      assertThat(result.status()).isEqualTo(Status.REFUSED);
    }
  }

  @Test
  void aParallelRunsFilesAndProcessAreOutOfReach() throws Exception {
    List<ProcessHandle> before = settledGuests();
    String holder = "File.write('/tmp/mine', 'kept'); puts :up; gets; puts File.read('/tmp/mine')";
    try (var other = new Dialogue(KERNEL_ONLY, script(holder))) {
      assertThat(other.hear()).isEqualTo("up");
      String probe =
          "print File.exist?('/tmp/mine'), ' ', (Process.kill(0, %d) rescue $!.class)"
              .formatted(newGuest(before).pid());

      assertThat(plain(folder, probe).stdout()).endsWith(" 1");
      assertThat(output(KERNEL_ONLY.run(script(probe + "; File.write('/tmp/mine', 'lost')"))))
          .isEqualTo("false Errno::EPERM");
      other.say("");
      assertThat(other.hear()).isEqualTo("kept");
    }
  }

  @Test
  void nothingPassesFromOneRunToTheNext() {
    String code = "p [$mark, File.exist?('mark')]; $mark = 1; File.write('mark', '')\n";
    String fresh = "[nil, false]\n";

    assertThat(output(run(code + code))).isEqualTo(fresh + "[1, true]\n");
    for (int i = 0; i < 4; i++) {
      assertThat(output(run(code))).isEqualTo(fresh);
    }
    assertThat(run("p rand, 'a'.hash").stdout()).isNotEqualTo(run("p rand, 'a'.hash").stdout());
  }

  @Test
  void theKernelConfirmsEveryProtectionOnEveryThread() throws Exception {
    List<ProcessHandle> before = settledGuests();
    try (var guest = new Dialogue(KERNEL_ONLY, script("Thread.new { sleep }; puts :up; sleep"))) {
      assertThat(guest.hear()).isEqualTo("up");
      Path process = Path.of("/proc/" + newGuest(before).pid());

      for (String namespace : List.of("user", "pid", "mnt", "net", "ipc", "uts", "cgroup")) {
        assertThat(Files.readSymbolicLink(process.resolve("ns/" + namespace)))
            .isNotEqualTo(Files.readSymbolicLink(Path.of("/proc/self/ns", namespace)));
      }
      try (Stream<Path> threads = Files.list(process.resolve("task"))) {
        assertThat(threads).hasSizeGreaterThan(1).allSatisfy(IsolationTest::assertConfined);
      }
    }
  }

  private static void assertConfined(Path thread) throws IOException {
    List<String> status = Files.readAllLines(thread.resolve("status"));
    assertThat(status).contains("NoNewPrivs:\t1", "Seccomp:\t2");
    assertThat(status)
        .filteredOn(line -> line.startsWith("Cap"))
        .hasSize(5)
        .allMatch(line -> line.endsWith("\t0000000000000000"));
    if (OtherJvm.isHostsRoot()) {
      assertThat(status).contains("Uid:" + "\t65534".repeat(4), "Gid:" + "\t65534".repeat(4));
    }
    String stat = Files.readString(thread.resolve("stat"));
    String nice = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1)[16];
    assertThat(nice).isEqualTo("19");
  }

  private static List<ProcessHandle> settledGuests() {
    Jails.GUARDED.awaitReady();
    return Guests.all();
  }

  private static ProcessHandle newGuest(List<ProcessHandle> before) {
    List<ProcessHandle> added = Guests.all().stream().filter(g -> !before.contains(g)).toList();
    assertThat(added).hasSize(1);
    return added.getFirst();
  }
}
