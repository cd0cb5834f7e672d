package dev.sandwall.firewall.step;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.traffic.Connection;
import dev.sandwall.firewall.traffic.ConnectionReport;
import java.util.ArrayList;
import java.util.List;

/**
 * Tries a real connection.
 *
 * @param more what is expected beside the result: its arrival, deciding rule or chain
 */
public record ConnectStep(
    Connection connection, ConnectionReport.Result result, List<Expectation> more) implements Step {

  public ConnectStep {
    more = List.copyOf(more);
    for (Expectation expectation : more) {
      if (expectation instanceof Expectation.HasVerdict
          || expectation instanceof Expectation.HasReply) {
        throw SandwallException.badInput("a connection has a result, and no verdict or reply");
      }
    }
  }

  public static ConnectStep expecting(ConnectionReport.Result result, Connection connection) {
    return new ConnectStep(connection, result, List.of());
  }

  @Override
  public String kind() {
    return "connect";
  }

  @Override
  public StepResult run(Lab lab) {
    return judge(kind(), lab.connect(connection), result, more);
  }

  static StepResult judge(
      String kind,
      ConnectionReport report,
      ConnectionReport.Result result,
      List<Expectation> more) {
    var expectations = new ArrayList<>(more);
    expectations.addFirst(new Expectation.HasResult(result));
    String flow = report.flow().toString();
    String observed = report.result().label();
    return StepResult.of(kind, flow, result.label(), observed)
        .judged(
            Expectation.mismatches(expectations, report),
            List.of(new Finding(flow, 1, observed, report)));
  }
}
