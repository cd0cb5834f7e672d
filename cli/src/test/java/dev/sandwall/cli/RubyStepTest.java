package dev.sandwall.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.ruby.Request;
import dev.sandwall.ruby.Sandbox;
import java.io.IOException;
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

    Invocation outcome =
        test(
            "- ruby: {from: client, file: probe.rb, expected_output: \"10.0.1.1\\nprobe.rb refused\"}");

    assertThat(outcome.code()).as("%s", outcome).isZero();
  }

  @Test
  void aScriptTalksToAServerThroughTheFirewall() throws IOException {
    Invocation outcome =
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

    assertThat(outcome.code()).as("%s", outcome).isZero();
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

    Invocation dropped = test(steps.formatted(54));
    Invocation leaked = test(steps.formatted(53));

    assertThat(dropped.code()).as("%s", dropped).isZero();
    assertThat(leaked.code()).as("%s", leaked).isEqualTo(1);
    assertThat(leaked.out()).contains("leaked", "udp dport 53 accept");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {code: system "true", expected_status: refused}  | 0 | 1 passed
          {code: p gets, expected_output: nil}             | 0 | 1 passed
          {code: sleep, limits: {time: 50ms}, expected_status: time_limit} | 0 | 1 passed
          {code: 'File.write "a", 1', limits: {level: strict, threads: 1}} | 1 | EROFS
          {code: p 1, limits: {time: 5}}                   | 2 | '5' is not a time
          {code: p 1, limits: {tiem: 5s}}                  | 2 | unknown key "tiem"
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
    Invocation outcome = test("- ruby: " + step);

    assertThat(outcome.code()).as("%s", outcome).isEqualTo(code);
    assertThat(outcome.out() + outcome.err()).contains(text);
  }

  @Test
  void aTestThatTimesOutHasNoResultAndLeavesNoGuest() throws Exception {
    var before = ProcessHandle.current().children().toList();

    Invocation outcome = test("- ruby: {code: sleep, expected_status: time_limit}", "1s");

    assertThat(outcome.code()).as("%s", outcome).isEqualTo(3);
    for (ProcessHandle child : ProcessHandle.current().children().toList()) {
      if (!before.contains(child)) {
        assertThat(child.onExit()).succeedsWithin(1, TimeUnit.MINUTES);
      }
    }
  }

  @Test
  void aScriptPastTheSizeLimitIsBadInput() throws IOException {
    Files.write(folder.resolve("large.rb"), new byte[Request.MAX_SOURCE_BYTES + 1]);

    Invocation outcome = test("- ruby: {file: large.rb}");

    assertThat(outcome.code()).isEqualTo(2);
    assertThat(outcome.out() + outcome.err()).contains("suite.yaml:15", "at most 16 MiB");
  }

  @Test
  void withoutRubyNothingIsMeasured() {
    assertThatThrownBy(() -> RubyStep.open(Sandbox.builder().ruby(folder)))
        .isInstanceOfSatisfying(
            SandwallException.class,
            e -> assertThat(ExitCode.of(e.problem())).isEqualTo(ExitCode.NOT_MEASURED));
  }

  @Test
  void aFailureListsWhatTheFirewallDropped() throws IOException {
    String step = "- ruby: {code: 'require \"socket\"; TCPSocket.new(\"10.0.2.2\", %d)'}";

    assertThat(test(step.formatted(25)).out()).contains("tcp dport 25 reject with tcp reset");
    assertThat(test(step.formatted(443)).out()).contains("ECONNREFUSED").doesNotContain("dropped");
  }

  private Invocation test(String steps) throws IOException {
    return test(steps, "120s");
  }

  private Invocation test(String steps, String timeout) throws IOException {
    Path suite = Files.writeString(folder.resolve("suite.yaml"), GATEWAY + steps.indent(6));
    return Invocation.of("test", "--timeout", timeout, suite);
  }
}
