package dev.sandwall.firewall.traffic;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.topology.Topology;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A real program to run on a host of the lab. It sees this machine's files, and ends with the lab.
 *
 * @param command the exact arguments: no shell reads them
 * @param readyOutput what a background program prints once it is ready
 */
public record Program(
    List<String> command,
    String host,
    Identity identity,
    Path directory,
    boolean background,
    @Nullable String readyOutput) {

  public Program {
    command = List.copyOf(command);
    if (command.isEmpty() || command.stream().anyMatch(argument -> argument.contains("\0"))) {
      throw SandwallException.badInput("a command needs a program, and can hold no NUL");
    }
  }

  /** A program on the firewall, as root. */
  public static Program of(String... command) {
    return new Program(
        List.of(command), Topology.FIREWALL, Identity.ROOT, Path.of(""), false, null);
  }

  public Program from(String name) {
    return with(draft -> draft.host = name);
  }

  public Program as(Identity owner) {
    return with(draft -> draft.identity = owner);
  }

  public Program in(Path workingDirectory) {
    return with(draft -> draft.directory = workingDirectory);
  }

  /** Leaves it running. The lab goes on once it waits for something. */
  public Program inBackground() {
    return with(draft -> draft.background = true);
  }

  /** Makes the lab wait until a background program has printed this. */
  public Program readyWhen(String output) {
    return with(draft -> draft.readyOutput = output);
  }

  private Program with(Consumer<Draft> change) {
    var draft = new Draft();
    change.accept(draft);
    return new Program(
        draft.command,
        draft.host,
        draft.identity,
        draft.directory,
        draft.background,
        draft.readyOutput);
  }

  /** A copy that can change, so that each method above names only what it changes. */
  private final class Draft {
    List<String> command = Program.this.command;
    String host = Program.this.host;
    Identity identity = Program.this.identity;
    Path directory = Program.this.directory;
    boolean background = Program.this.background;
    @Nullable String readyOutput = Program.this.readyOutput;
  }
}
