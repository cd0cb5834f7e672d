package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.SystemProgram;
import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.network.Network;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Route;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Program;
import dev.sandwall.firewall.traffic.ProgramReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs real programs on a lab's hosts, and ends them all with the lab. */
final class Programs implements AutoCloseable {
  /** A background program that never sleeps is taken to be at work after this long. */
  private static final Duration LONGEST_START = Duration.ofSeconds(5);

  /** One look could catch a start-up between two processes. */
  private static final int IDLE_LOOKS = 3;

  private final Network network;
  private final Watch watch;
  private final Users users;
  private final Map<String, ProcessSpace> spaces = new HashMap<>();
  private final List<RunningProgram> running = new ArrayList<>();

  Programs(Network network, Watch watch, Users users) {
    this.network = network;
    this.watch = watch;
    this.users = users;
  }

  ProgramReport run(Program program) {
    var started = new RunningProgram(builder(program));
    running.add(started);
    BooleanSupplier ready = program.background() ? readiness(program, started) : () -> false;
    var drops = new Drops(watch);
    try (drops) {
      watch.until(
          started.process().onExit(),
          () -> {
            running.forEach(RunningProgram::collectOutput);
            return ready.getAsBoolean();
          });
    }
    Integer exitCode = started.process().isAlive() ? null : started.process().exitValue();
    String output = started.output();
    // A probe that could not run proves nothing, whatever exit code the step expects.
    if (exitCode != null
        && exitCode != 0
        && output.matches("(?s)(\\S*/)?(nsenter|env|setpriv): .*")) {
      throw new SandwallException(
          Problem.Kind.SETUP,
          "cannot run "
              + program.command().getFirst()
              + ": "
              + output.replaceFirst("^\\S+: ", "").strip(),
          "install it, or check the command");
    }
    return new ProgramReport(exitCode, output, drops.soFar());
  }

  /** Runs it on this process's own terminal, and returns its exit code. */
  int interact(Program program) {
    return SystemProgram.start(builder(program).inheritIO()).onExit().join().exitValue();
  }

  /** Whether a program, or a child that one left, may still send or listen. */
  boolean anyAlive() {
    running.forEach(RunningProgram::collectOutput);
    running.removeIf(program -> !program.process().isAlive());
    return !running.isEmpty() || spaces.values().stream().anyMatch(ProcessSpace::hasOrphans);
  }

  @Override
  public void close() {
    spaces.values().forEach(ProcessSpace::close);
    running.forEach(program -> program.process().destroyForcibly().onExit().join());
  }

  private ProcessBuilder builder(Program program) {
    ProcessSpace space =
        spaces.computeIfAbsent(
            program.host(),
            host ->
                PrivateFiles.call(
                    network.node(host), users.defined(), nameServer(host), ProcessSpace::new));
    return space.builder(program, users.resolve(program.identity()));
  }

  private static BooleanSupplier readiness(Program program, RunningProgram started) {
    String awaited = program.readyOutput();
    if (awaited != null) {
      return () -> started.output().contains(awaited);
    }
    long limit = System.nanoTime() + LONGEST_START.toNanos();
    int[] idleLooks = {0};
    return () -> {
      idleLooks[0] = started.isIdle() ? idleLooks[0] + 1 : 0;
      return idleLooks[0] >= IDLE_LOOKS || System.nanoTime() - limit > 0;
    };
  }

  /** The next hop, as on a home network, so that a look-up crosses the firewall's hooks. */
  private @Nullable Ip nameServer(String hostName) {
    Topology topology = network.topology();
    Host host = topology.hostNamed(hostName);
    var candidates = new ArrayList<Ip>();
    if (host != null) {
      topology
          .interfaceNamed(host.interfaceName())
          .addresses()
          .forEach(own -> candidates.add(own.address()));
    } else {
      for (Route route : topology.routes()) {
        if (route.to().prefixLength() == 0 && route.via() != null) {
          candidates.add(route.via());
        }
      }
      for (Host other : topology.hosts()) {
        other.addresses().stream().map(Cidr::address).forEach(candidates::add);
      }
    }
    return candidates.isEmpty() ? null : candidates.getFirst();
  }
}
