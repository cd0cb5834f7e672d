package dev.sandwall.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AnalysisManualTest {
  /** The machine whose network the manual saves. */
  private static final String MACHINE =
      """
      ip link add wan type veth peer name lan; ip link set wan up; ip link set lan up
      ip addr add 203.0.113.2/24 dev wan; ip addr add 192.168.1.1/24 dev lan
      ip route add default via 203.0.113.1
      """;

  @Test
  void eachCommandPrintsWhatIsShown(@TempDir Path folder) throws IOException {
    for (String name : List.of("nftables.conf", "suite.yaml")) {
      Files.copy(Launcher.ROOT.resolve("examples/nat-router").resolve(name), folder.resolve(name));
    }
    ManualPage.of("docs/analysis.md").replay(folder, MACHINE);
  }
}
