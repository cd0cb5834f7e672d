package dev.sandwall.firewall.analysis.report;

import dev.sandwall.firewall.analysis.probe.PacketKeys;
import dev.sandwall.firewall.traffic.Packet;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Writes the command that sends a witness again.
 *
 * @param arguments the rules files and options with which "explain" builds the same lab
 */
public record Replay(List<String> arguments) {
  public String command(Packet packet) {
    var words = new ArrayList<>(List.of("sandwall", "explain"));
    words.addAll(arguments);
    PacketKeys.of(packet)
        .forEach((key, value) -> words.addAll(List.of("--" + key.replace('_', '-'), value)));
    return words.stream().map(Replay::quoted).collect(Collectors.joining(" "));
  }

  private static String quoted(String word) {
    return word.matches("[\\w./:,@+=-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
