package dev.sandwall.firewall.step;

import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.traffic.ConnectionReport;
import java.util.List;

/** One more exchange on a connection that an earlier step kept. */
public record ReuseStep(String connection, ConnectionReport.Result result) implements Step {
  @Override
  public String kind() {
    return "reuse";
  }

  @Override
  public StepResult run(Lab lab) {
    if (!lab.isKept(connection)) {
      return StepResult.of(kind(), connection, result.label(), "never connected")
          .judged(
              List.of("\"" + connection + "\" never connected, so it cannot be reused"), List.of());
    }
    return ConnectStep.judge(kind(), lab.reuse(connection), result, List.of());
  }
}
