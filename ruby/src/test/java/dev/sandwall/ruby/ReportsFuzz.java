package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

/** For "make fuzz": nothing that a script writes on its channel changes what the host knows. */
public final class ReportsFuzz {
  private ReportsFuzz() {}

  public static void fuzzerTestOneInput(byte[] bytes) {
    var reports = new Reports();
    reports.accept("\"child-pid\": 7\nready\nstarted\n".getBytes(US_ASCII));
    reports.accept(bytes);

    assertThat(reports.pid()).isEqualTo(7);
    assertThat(reports.hasStarted()).isTrue();
    assertThat(reports.peaks().memoryBytes()).isNotNegative();
    Reports.Ending ending = reports.ending();
    if (ending != null) {
      assertThat(ending.status()).isNotEqualTo(Status.OK);
      assertThat(ending.message()).doesNotContainPattern("\\p{Cc}");
    }
  }
}
