package dev.sandwall.firewall.run;

import static dev.sandwall.firewall.Fixtures.chain;
import static dev.sandwall.firewall.Fixtures.problemOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.Fixtures;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.lab.LabSettings;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.step.ConnectStep;
import dev.sandwall.firewall.step.PacketStep;
import dev.sandwall.firewall.step.RunStep;
import dev.sandwall.firewall.step.Status;
import dev.sandwall.firewall.step.Step;
import dev.sandwall.firewall.step.StepResult;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Connection;
import dev.sandwall.firewall.traffic.ConnectionReport.Result;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.firewall.traffic.Program;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunnerTest {
  private static final Step SSH_IS_DROPPED = PacketStep.expecting(Verdict.DROP, Packet.tcp(22));

  @TempDir Path folder;

  @Test
  void aTestCanBeWrittenInJava() {
    TestResult result =
        test(
                "ssh",
                SSH_IS_DROPPED,
                ConnectStep.expecting(Result.CONNECTED, Connection.tcp(80).keep("web")))
            .run();
    assertThat(result.status()).isEqualTo(Status.PASSED);
    assertThat(result.steps().getFirst().decidedBy().text())
        .isEqualTo("tcp dport 22 ct state new drop");
    assertThat(result.conntrack())
        .singleElement()
        .satisfies(entry -> assertThat(entry.state()).isEqualTo("ESTABLISHED"))
        .satisfies(entry -> assertThat(entry.original().destinationPort()).isEqualTo(80));
  }

  @Test
  void resultsComeInOrderThoughALaterTestEndsFirst() {
    var secondRan = new CompletableFuture<Boolean>();
    List<TestResult> results =
        runner(2, Duration.ofMinutes(1))
            .run(
                List.of(
                    test("first", step(secondRan::join)),
                    test("second", step(() -> secondRan.complete(true)))));
    assertThat(results).extracting(TestResult::name).containsExactly("first", "second");
    assertThat(results).extracting(TestResult::status).containsOnly(Status.PASSED);
  }

  @Test
  void aFailedStepDoesNotStopItsTest() {
    TestResult result =
        test("t", PacketStep.expecting(Verdict.ACCEPT, Packet.tcp(22)), SSH_IS_DROPPED).run();
    assertThat(result.steps())
        .extracting(StepResult::status)
        .containsExactly(Status.FAILED, Status.PASSED);
  }

  @Test
  void aProgramThatOutlastsTheTimeoutIsStopped() {
    Step endless = RunStep.succeeding(Program.of("sleep", "600"));
    TestResult result =
        runner(1, Duration.ofMillis(300)).run(List.of(test("t", endless))).getFirst();
    assertThat(result.problem().kind()).isEqualTo(Problem.Kind.TIMEOUT);
    assertThat(result.problem().message()).isEqualTo("the run exceeded 0.3s and was stopped");
  }

  @Test
  void aStuckTestIsGivenUpAndTheNextStillRuns() {
    var release = new CompletableFuture<Boolean>();
    try {
      List<TestResult> results =
          runner(1, Duration.ofSeconds(3))
              .run(List.of(test("stuck", step(release::join)), test("next", SSH_IS_DROPPED)));
      assertThat(results.getFirst().problem().kind()).isEqualTo(Problem.Kind.TIMEOUT);
      assertThat(results.getLast().status()).isEqualTo(Status.PASSED);
    } finally {
      release.complete(true);
    }
  }

  @Test
  void aCrashIsAnErrorAndNeverAPass() {
    TestResult result = test("t", step(() -> Integer.parseInt("x"))).run();
    assertThat(result.problem().message()).contains("crashed", "NumberFormatException");
    assertThat(Summary.EMPTY.plus(result)).isEqualTo(new Summary(0, 0, 1, 1));
  }

  @Test
  void shardsShareOutTheSelectedTests() {
    List<TestCase> tests =
        List.of(
            test("a1", SSH_IS_DROPPED),
            test("b", SSH_IS_DROPPED),
            test("a2", SSH_IS_DROPPED),
            test("a3", SSH_IS_DROPPED));
    Pattern a = Pattern.compile("^a");
    assertThat(new Selection(a, 1, 2).of(tests))
        .extracting(TestCase::name)
        .containsExactly("a1", "a3");
    assertThat(new Selection(a, 2, 2).of(tests)).extracting(TestCase::name).containsExactly("a2");
    assertThat(problemOf(() -> new Selection(a, 4, 4).of(tests)).message())
        .contains("none of the 3");
    assertThat(problemOf(() -> new Selection(Pattern.compile("z"), 1, 1).of(tests)).message())
        .contains("matches");
    assertThat(problemOf(() -> new Selection(null, 3, 2)).kind()).isEqualTo(Problem.Kind.SUITE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          packet: {dst_port: 22, expected_verdict: REJECT}                 | expected REJECT, observed DROP
          packet: {dst_ip: 10.0.0.9, expected_verdict: DROP}               | expected DROP, observed LOST
          packet: {dst_port: "20-25", expected_verdict: ACCEPT}            | expected ACCEPT, observed DROP
          packet: {dst_port: 23, expected_reply: none}                     | expected the reply none, observed icmp-unreachable
          packet: {protocol: icmp, expected_reply: none}                   | expected the reply none, observed other
          packet: {dst_port: 22, expected_rule: dport 23}                  | expected a deciding rule with "dport 23", observed "tcp dport 22 drop"
          packet: {dst_port: 22, expected_chain: output}                   | expected a decision in chain output, observed one in c
          packet: {dst_ip: 10.0.0.9, expected_chain: c}                    | expected a decision in chain c, observed none by any chain
          packet: {dst_port: 22, expected_arrival: {}}                     | expected arrival at any host, observed no arrival
          packet: {src_port: 5, expected_arrival: {dst_port: [1, 2]}}      | expected arrival at dst_port 1 or 2, observed arrival at firewall as tcp 10.0.0.1:5 > 10.0.0.2:80
          packet: {count: 3, expected_accepted: 2}                         | expected 2 accepted, observed 3 accepted
          packet: {dst_ip: 10.0.0.9, count: 3, expected_accepted: 0}       | expected the rules to decide every packet, observed LOST
          connect: {dst_port: 23, expected_result: blocked}                | expected blocked, observed refused
          run: {command: "exit 3"}                                         | expected exit 0, observed exit 3
          run: {command: "exit 3", background: true, expected_output: up}  | expected exit 0, observed exit 3
          run: {command: [echo, a], expected_output: b}                    | expected output with "b", observed none such
          """)
  void everyKindOfExpectationCanFail(String step, String mismatch) {
    TestResult result = runStep(step);
    assertThat(result.status()).isEqualTo(Status.FAILED);
    assertThat(result.steps().getFirst().mismatches()).first().isEqualTo(mismatch);
  }

  @Test
  void aConnectionThatNeverWasCannotPassAsReused() {
    TestResult result =
        runStep(
            "connect: {dst_port: 22, keep: k, expected_result: blocked}\n  - reuse: {connection: k, expected_result: blocked}");
    assertThat(result.steps())
        .extracting(StepResult::status)
        .containsExactly(Status.PASSED, Status.FAILED);
  }

  @Test
  void conntrackIsListedOnlyIfItIsWanted() {
    var tests = List.of(test("t", PacketStep.expecting(Verdict.ACCEPT, Packet.tcp(80))));
    for (boolean wanted : List.of(true, false)) {
      var runner = new Runner(new RunOptions(1, LabSettings.DEFAULT, null, wanted));
      assertThat(runner.run(tests).getFirst().conntrack()).hasSize(wanted ? 1 : 0);
    }
  }

  @Test
  void anInterruptEndsTheRunAndIsKept() {
    var release = new CompletableFuture<Void>();
    FirewallTest waiting = test("t", step(release::join));
    Thread.currentThread().interrupt();
    assertThat(Fixtures.problemOf(waiting::run).message()).contains("interrupted");
    assertThat(Thread.interrupted()).isTrue();
    release.complete(null);
  }

  private TestResult runStep(String step) {
    String suite =
        """
        tests:
        - rules: "table inet t { chain c { type filter hook input priority 0; tcp dport 22 drop; tcp dport 23 reject; }; }"
          steps:
          - %s
        """
            .formatted(step);
    return Fixtures.run(folder, suite).getFirst();
  }

  private static FirewallTest test(String name, Step... steps) {
    return FirewallTest.of(
        name, Topology.simple(), chain("input", "tcp dport 22 ct state new drop"), steps);
  }

  private static Runner runner(int jobs, Duration timeout) {
    return new Runner(new RunOptions(jobs, LabSettings.DEFAULT.withTimeout(timeout), null, true));
  }

  private static Step step(Runnable work) {
    return new Step() {
      @Override
      public String kind() {
        return "own";
      }

      @Override
      public StepResult run(Lab lab) {
        work.run();
        return StepResult.of(kind(), "", "done", "done");
      }
    };
  }
}
