package dev.sandwall.ruby;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class VerdictTest {
  private final Output nothing = new Output(0, OutputListener.NONE);

  @Test
  void lostOutputIsNeverOkEvenIfTheKillCameTooLate() {
    var verdict = new Verdict(Limits.DEFAULT, Status.OUTPUT_LIMIT, true, null);
    assertThat(verdict.result(0, nothing, Usage.NONE).status()).isEqualTo(Status.OUTPUT_LIMIT);
  }

  @Test
  void aKillByAFailedWatchdogIsNotTheScriptsFault() {
    var verdict = new Verdict(Limits.DEFAULT, Status.SANDBOX_FAILURE, false, null);
    Result result = verdict.result(Verdict.KILLED, nothing, Usage.NONE);

    assertThat(result.exitCode()).isEqualTo(125);
    assertThat(result.message()).isEqualTo("the watchdog failed, so the script was killed");
  }
}
