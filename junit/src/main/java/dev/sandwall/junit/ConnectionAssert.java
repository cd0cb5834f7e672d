package dev.sandwall.junit;

import dev.sandwall.firewall.step.Expectation;
import dev.sandwall.firewall.step.ExpectedArrival;
import dev.sandwall.firewall.step.Finding;
import dev.sandwall.firewall.traffic.ConnectionReport;
import dev.sandwall.firewall.traffic.ConnectionReport.Result;
import java.util.List;

/** Assertions on a real connection. */
public final class ConnectionAssert extends DecisionAssert<ConnectionAssert, ConnectionReport> {
  ConnectionAssert(ConnectionReport report) {
    super(
        report,
        ConnectionAssert.class,
        "connect",
        List.of(new Finding(report.flow().toString(), 1, report.result().label(), report)));
  }

  /** Data went both ways. */
  public ConnectionAssert isConnected() {
    return hasResult(Result.CONNECTED);
  }

  /** A reject rule, a reset or an ICMP error turned it away. */
  public ConnectionAssert isRefused() {
    return hasResult(Result.REFUSED);
  }

  /** The rules dropped it, its reply or its neighbour discovery. */
  public ConnectionAssert isBlocked() {
    return hasResult(Result.BLOCKED);
  }

  public ConnectionAssert hasResult(Result result) {
    return meets(new Expectation.HasResult(result));
  }

  /** It landed there, as seen after NAT. */
  public ConnectionAssert arrives(ExpectedArrival arrival) {
    return meets(new Expectation.Arrives(arrival));
  }
}
