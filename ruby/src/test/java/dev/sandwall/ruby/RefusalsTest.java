package dev.sandwall.ruby;

import static dev.sandwall.ruby.Jails.output;
import static dev.sandwall.ruby.Jails.run;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The prelude's readable refusals. KernelTest shows that nothing depends on them. */
class RefusalsTest {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " => ",
      quoteCharacter = '§',
      textBlock =
          """
          system('true') => system
          Kernel.system('true') => system
          `true` => `command`
          %x(true) => `command`
          exec('true') => exec
          spawn('true') => spawn
          fork {} => fork
          Process.fork {} => Process.fork
          Process.spawn('true') => Process.spawn
          Process.exec('true') => Process.exec
          Process.daemon => Process.daemon
          IO.popen('true') => IO.popen
          open('|true') => open("|...")
          IO.read('|true') => IO.read("|...")
          IO.readlines('|true') => IO.readlines("|...")
          IO.write('|true', '') => IO.write("|...")
          require 'open3'; Open3.capture2('true') => spawn
          require 'pty'; PTY.spawn('true') => PTY.spawn
          Thread.new { Thread.current.report_on_exception = false; system('true') }.join => system
          require 'socket'; TCPSocket.new('127.0.0.1', 9) => TCPSocket.new
          require 'socket'; TCPServer.open('127.0.0.1', 0) => TCPServer.open
          require 'socket'; UDPSocket.new => UDPSocket.new
          require 'socket'; UNIXSocket.pair => UNIXSocket.pair
          require 'socket'; Socket.tcp('127.0.0.1', 9) => Socket.tcp
          require 'socket'; Addrinfo.getaddrinfo('localhost', 9) => Addrinfo.getaddrinfo
          Process.kill(0, 2) => Process.kill
          Process.kill(0, 0) => Process.kill
          Process.kill(0, -1) => Process.kill
          syscall(39) => syscall
          require 'fiddle'; Fiddle.dlopen(nil) => Fiddle.dlopen
          require 'fiddle'; Fiddle::Function.new(1, [], 0) => Fiddle::Function.new
          """)
  void namesTheCallAndTheLine(String code, String call) {
    Result result = run("puts :before\n" + code + "\nputs :after");

    assertThat(result.status()).as("%s", result).isEqualTo(Status.REFUSED);
    assertThat(result.exitCode()).isEqualTo(126);
    assertThat(result.stdout()).isEqualTo("before\n");
    assertThat(result.message())
        .startsWith(call + " is not allowed in the sandbox: ")
        .endsWith(" (main.rb:2)");
    assertThat(result.stderr())
        .contains(result.message(), "SecurityError")
        .doesNotContain("sandwall");
  }

  @Test
  void aLibraryIsRefusedAtTheScriptsLine() {
    Result result = run("require 'net/http'\n\nNet::HTTP.get(URI('http://127.0.0.1:9/'))");
    assertThat(result.message()).endsWith("it has no network (main.rb:3)");
  }

  @Test
  void aRefusalCanBeRescued() {
    assertThat(output(run("begin; `true`; rescue SecurityError => e; p e.class; end")))
        .isEqualTo("SecurityError\n");
  }

  @Test
  void aSecurityErrorOfTheScriptsOwnIsAnError() {
    assertThat(run("raise SecurityError, 'mine'").status()).isEqualTo(Status.ERROR);
  }

  @Test
  void harmlessUsesOfTheSameMethodsWork() {
    String code =
        """
        open("a", "w") { |file| file.write("1") }
        File.write("|b", "2")
        p IO.read("a"), File.read("|b"), Process.kill(0, Process.pid)
        require "ipaddr"
        p IPAddr.new("10.0.0.0/8").include?("10.1.1.1")
        """;
    assertThat(output(run(code))).isEqualTo("\"1\"\n\"2\"\n1\ntrue\n");
  }
}
