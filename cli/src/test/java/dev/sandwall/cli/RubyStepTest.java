package dev.sandwall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RubyStepTest {
  private static final String GATEWAY =
      """
      topology: gateway
      rules: |
        table inet filter {
          chain forward {
            type filter hook forward priority 0; policy drop;
            ct state established,related accept
            udp dport 53 accept
            tcp dport 443 accept
            tcp dport 25 reject with tcp reset
          }
        }
      tests:
        - name: script
          steps:
      """;

  private record Outcome(int code, String text) {}

  @TempDir Path folder;

  @Test
  void aScriptHasItsHostsAddressAndMeetsTheRules() throws IOException {
    Files.writeString(
        folder.resolve("probe.rb"),
        """
        require "socket"
        puts UDPSocket.new.tap { _1.connect("10.0.2.2", 53) }.local_address.ip_address
        begin; TCPSocket.new("10.0.2.2", 25); rescue Errno::ECONNREFUSED; print $0, " refused"; end
        """);

    Outcome outcome =
        test(
            "- ruby: {from: client, file: probe.rb, expected_output: \"10.0.1.1\\nprobe.rb refused\"}");

    assertThat(outcome.code()).as(outcome.text()).isZero();
  }

  @Test
  void aScriptTalksToAServerThroughTheFirewall() throws IOException {
    Outcome outcome =
        test(
            """
            - run:
                from: server
                background: true
                expected_output: listening
                command:
                  - ruby
                  - -rsocket
                  - -e
                  - s = TCPServer.new(443); puts :listening; $stdout.flush; s.accept.puts(:hi); sleep
            - ruby:
                code: require "socket"; print TCPSocket.new("10.0.2.2", 443).gets.upcase
                expected_output: HI
            """);

    assertThat(outcome.code()).as(outcome.text()).isZero();
  }

  @Test
  void noLeakSeesWhatAScriptSends() throws IOException {
    String steps =
        """
        - no_leak:
            interface: vrs-0
            during:
              - ruby:
                  code: require "socket"; UDPSocket.new.send("secret", 0, "10.0.2.2", %d)
        """;

    Outcome dropped = test(steps.formatted(54));
    Outcome leaked = test(steps.formatted(53));

    assertThat(dropped.code()).as(dropped.text()).isZero();
    assertThat(leaked.code()).as(leaked.text()).isEqualTo(1);
    assertThat(leaked.text()).contains("leaked", "udp dport 53 accept");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {code: system "true", expected_status: refused}  | 0 | 1 passed
          {code: p gets, expected_output: nil}             | 0 | 1 passed
          {code: raise "no"}                               | 1 | observed error: main.rb:1: no
          {code: puts 1, expected_status: refused}         | 1 | expected refused, observed ok
          {code: puts 1, expected_output: two}             | 1 | expected output with "two"
          {code: puts 1, expected_status: sandbox_failure} | 2 | suite.yaml:15
          {code: puts 1, expected_stauts: ok}              | 2 | expected_status
          {code: puts 1, from: nobody}                     | 2 | nobody
          {code: puts 1, file: a.rb}                       | 2 | keep one of them
          {file: absent.rb}                                | 2 | absent.rb: no such file
          {from: client}                                   | 2 | "code" or "file" is missing
          """)
  void isJudgedOrRefusedWithTheReason(String step, int code, String text) throws IOException {
    Outcome outcome = test("- ruby: " + step);

    assertThat(outcome.code()).as(outcome.text()).isEqualTo(code);
    assertThat(outcome.text()).contains(text);
  }

  @Test
  void aTestThatTimesOutHasNoResultAndLeavesNoGuest() throws Exception {
    var before = ProcessHandle.current().children().toList();

    Outcome outcome = test("- ruby: {code: sleep, expected_status: time_limit}", "1s");

    assertThat(outcome.code()).as(outcome.text()).isEqualTo(3);
    for (ProcessHandle child : ProcessHandle.current().children().toList()) {
      if (!before.contains(child)) {
        assertThat(child.onExit()).succeedsWithin(1, TimeUnit.MINUTES);
      }
    }
  }

  private Outcome test(String steps) throws IOException {
    return test(steps, "120s");
  }

  private Outcome test(String steps, String timeout) throws IOException {
    Path suite = Files.writeString(folder.resolve("suite.yaml"), GATEWAY + steps.indent(6));
    var text = new ByteArrayOutputStream();
    var out = new PrintStream(text, false, UTF_8);
    var terminal = new Terminal(InputStream.nullInputStream(), out, out, false);
    int code = Main.run(terminal, "test", "--timeout", timeout, suite.toString());
    return new Outcome(code, text.toString(UTF_8));
  }
}
