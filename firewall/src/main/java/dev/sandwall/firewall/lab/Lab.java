package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Ports;
import dev.sandwall.firewall.network.Network;
import dev.sandwall.firewall.network.Network.Neighbours;
import dev.sandwall.firewall.network.Node;
import dev.sandwall.firewall.network.Segment;
import dev.sandwall.firewall.oracle.Oracle;
import dev.sandwall.firewall.oracle.Probes;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.rules.RuleLoader;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.rules.Ruleset;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.CaptureFilter;
import dev.sandwall.firewall.traffic.Connection;
import dev.sandwall.firewall.traffic.ConnectionReport;
import dev.sandwall.firewall.traffic.Endpoints;
import dev.sandwall.firewall.traffic.Observation;
import dev.sandwall.firewall.traffic.Outcome;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.firewall.traffic.Program;
import dev.sandwall.firewall.traffic.ProgramReport;
import dev.sandwall.firewall.traffic.Sweep;
import dev.sandwall.firewall.traffic.Tally;
import dev.sandwall.firewall.traffic.TracedPacket;
import dev.sandwall.firewall.traffic.TrackedConnection;
import dev.sandwall.linux.FileIdentity;
import dev.sandwall.linux.NamespaceThread;
import dev.sandwall.linux.netlink.Conntrack;
import dev.sandwall.linux.netlink.NetlinkSocket;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A firewall and its hosts, in network namespaces that end with this object. One thread at a time
 * may use it; any number of labs can run side by side.
 *
 * <pre>{@code
 * try (var lab = Lab.start(Topology.simple())) {
 *   lab.load(Rules.file(Path.of("edge.nft")));
 *   Verdict verdict = lab.send(Packet.tcp(22)).verdict();
 * }
 * }</pre>
 *
 * <p>Every method throws {@link SandwallException} rather than report what it did not observe.
 * After a failed load or measurement the lab is unusable.
 */
public final class Lab implements AutoCloseable {
  private final Deque<Runnable> closers = new ArrayDeque<>();
  private final FreshPorts freshPorts = new FreshPorts();
  private final Network network;
  private final Oracle oracle;
  private final RuleLoader loader;
  private final Watch watch;
  private final Users users;
  private final Connector connector;
  private final Programs programs;
  private Ruleset ruleset = Ruleset.EMPTY;
  private @Nullable Problem unusable;
  private boolean hasRunPrograms;
  private int lastTag;

  private Lab(Topology topology, LabSettings settings) {
    var deadline = new Deadline(settings.timeout());
    users = new Users(settings.users());
    network = new Network(topology);
    closers.push(network::close);
    try {
      Node firewall = network.firewall();
      var devices = new ArrayList<>(List.of("lo"));
      topology.interfaces().forEach(own -> devices.add(own.name()));
      oracle =
          firewall
              .namespace()
              .call(
                  () ->
                      new Oracle(
                          firewall.netfilterSocket(),
                          devices,
                          network::interfaceName,
                          settings.traces()));
      closers.push(oracle::close);
      loader = new RuleLoader(firewall.netfilterSocket(), Probes::isOwnTable);
      closers.push(loader::close);
      watch = new Watch(network, oracle, deadline);
      connector = new Connector(network, watch, freshPorts);
      closers.push(connector::close);
      programs = new Programs(network, watch, users);
      closers.push(programs::close);
      watch.fence("readiness", network.anyWire());
    } catch (RuntimeException e) {
      release();
      throw e;
    }
  }

  public static Lab start(Topology topology) {
    return start(topology, LabSettings.DEFAULT);
  }

  public static Lab start(Topology topology, LabSettings settings) {
    return SandwallException.explaining(
        () -> NamespaceThread.call(() -> new Lab(topology, settings)));
  }

  /** A lab with these rules loaded, in order. */
  public static Lab start(Topology topology, LabSettings settings, List<Rules> rules) {
    Lab lab = start(topology, settings);
    try {
      rules.forEach(lab::load);
      return lab;
    } catch (RuntimeException e) {
      lab.release();
      throw e;
    }
  }

  public Topology topology() {
    return network.topology();
  }

  /** The rules as the kernel holds them now. */
  public Ruleset ruleset() {
    return step(() -> ruleset);
  }

  /** Loads on top of what is there, as the format's own tool would. */
  public Ruleset load(Rules rules) {
    return step(
        () -> {
          connector.stopListening();
          settleIfAwake();
          Supplier<Ruleset> loading = () -> loader.load(rules);
          use(
              users.defined().isEmpty()
                  ? network.firewall().namespace().call(loading)
                  : PrivateFiles.call(network.firewall(), users.defined(), null, loading));
          if (topology().kind() == Topology.Kind.IMPLIED) {
            ruleset.requireOnly(topology().interfaces().stream().map(Interface::name).toList());
          }
          return ruleset;
        });
  }

  /** Forges one packet, and sees what becomes of it, where it lands and what is answered. */
  public Observation send(Packet packet) {
    var sweep = new Sweep(packet, topology());
    if (sweep.size() != 1) {
      throw SandwallException.badInput("this is " + sweep.size() + " packets", "use sweep");
    }
    var observations = new ArrayList<Observation>(1);
    sweep(sweep, true, observations::add);
    return observations.getFirst();
  }

  /** Forges every combination, and groups them by verdict and deciding rule. */
  public List<Outcome> sweep(Packet packet) {
    var tally = new Tally();
    sweep(new Sweep(packet, topology()), false, tally);
    return tally.outcomes();
  }

  /**
   * Forges every combination, and passes on each observation in the order sent.
   *
   * @param watchWire whether to see each arrival and reply too, which is several times slower
   */
  public void sweep(Sweep sweep, boolean watchWire, Consumer<Observation> observations) {
    Packet packet = sweep.packet();
    FileIdentity owner = users.resolve(packet.identity());
    step(
        () -> {
          connector.stopListening();
          prepare(sweep.hasIpv6(), packet.answered() || (hasRunPrograms && programs.anyAlive()));
          network.use(Neighbours.PINNED);
          freshPorts.markUsed(packet.sourcePorts());
          var bench =
              new SweepRun.Bench(
                  network, watch, ruleset, this::nextTag, oracle.framesBetweenReads());
          var run = new SweepRun(bench, packet, owner, watchWire, observations);
          sweep.forEach(freshPorts::next, run::add);
          run.flush();
          return this;
        });
  }

  /** Tries a real connection, with real neighbour discovery and data both ways. */
  public ConnectionReport connect(Connection connection) {
    Endpoints ends = connection.endpoints(topology());
    FileIdentity owner = users.resolve(connection.identity());
    return step(
        () -> {
          prepare(ends.source().v6(), true);
          if (connection.sourcePort() != 0) {
            freshPorts.markUsed(Ports.of(connection.sourcePort()));
          }
          ConnectionReport report = connector.connect(connection, ends, owner, ruleset);
          if (hasRunPrograms) {
            connector.stopListening();
          }
          // Its closing reset is this step's, not the next one's.
          Watch.inOrder(watch::settle);
          return report;
        });
  }

  /** Whether a connection that was to be kept under this name did connect. */
  public boolean isKept(String name) {
    return connector.isKept(name);
  }

  /** One more exchange, client first, on a kept connection. */
  public ConnectionReport reuse(String name) {
    return step(
        () -> {
          prepare(false, true);
          return connector.reuse(name, ruleset);
        });
  }

  /** Takes one of the firewall's interfaces down, or up again with its addresses and routes. */
  public void setLink(String interfaceName, boolean up) {
    step(
        () -> {
          network.setLink(interfaceName, up);
          return this;
        });
  }

  /** Runs a program to its end or, in the background, until it is ready. */
  public ProgramReport run(Program program) {
    return live(() -> programs.run(program));
  }

  /** Runs a program on this process's terminal, unobserved, and then closes the lab. */
  public int interact(Program program) {
    try {
      return live(() -> programs.interact(program));
    } finally {
      release();
    }
  }

  /**
   * Runs code on a new thread inside a host's network namespace, while the lab watches. Sockets
   * that it opens and processes that it starts belong to that host.
   */
  public <T> T inside(String host, Supplier<T> work) {
    Node node = network.node(host);
    return live(
        () -> {
          CompletableFuture<T> result = NamespaceThread.start(() -> node.namespace().call(work));
          watch.until(result, () -> false);
          return NamespaceThread.join(result);
        });
  }

  /** Also gives, for each rule that dropped packets meanwhile, the first. */
  public <T> T inside(String host, Supplier<T> work, Consumer<TracedPacket> dropped) {
    try (var drops = new Drops(watch)) {
      T result = inside(host, work);
      drops.soFar().forEach(dropped);
      return result;
    }
  }

  /** Starts to capture all but ARP and neighbour discovery that leaves by an interface. */
  public Capture capture(String interfaceName) {
    return capture(interfaceName, CaptureFilter.DEFAULT);
  }

  public Capture capture(String interfaceName, CaptureFilter filter) {
    return capture(interfaceName, filter, Tap.BUFFER_BYTES);
  }

  Capture capture(String interfaceName, CaptureFilter filter, int bufferBytes) {
    Segment segment = network.segment(interfaceName);
    return step(() -> new Capture(network, segment, watch, filter, bufferBytes));
  }

  /** From now on writes each interface's frames, both ways, to the pcap file given for its name. */
  public void record(Function<String, Path> fileOfInterface) {
    step(
        () -> {
          for (Segment segment : network.segments()) {
            var recording =
                new Recording(network, segment, fileOfInterface.apply(segment.port().name()));
            closers.push(recording::close);
            watch.addListener(_ -> recording.drain());
          }
          return this;
        });
  }

  /** The firewall's conntrack entries, up to a number. */
  public List<TrackedConnection> conntrack(int most) {
    return step(
        () -> {
          var entries = new ArrayList<TrackedConnection>();
          new Conntrack(network.firewall().netfilterSocket())
              .forEach(
                  entry -> {
                    if (entries.size() < most) {
                      entries.add(TrackedConnection.of(entry));
                    }
                  });
          return entries;
        });
  }

  /** From now on passes on the path of every packet that the firewall sees, whoever sent it. */
  public void observe(Consumer<List<TraceEvent>> paths) {
    watch.addListener(journeys -> journeys.forEach(journey -> paths.accept(journey.path())));
  }

  /** Empties the firewall's conntrack table, so that the next packet is its flow's first. */
  public void forgetConnections() {
    withNetfilter(
        socket -> {
          new Conntrack(socket).flush();
          return this;
        });
  }

  /** Lends the firewall's netfilter socket to work that changes no rule. */
  public <T> T withNetfilter(Function<NetlinkSocket, T> work) {
    return step(() -> work.apply(network.firewall().netfilterSocket()));
  }

  /** The kernel's number for one of the firewall's interfaces. */
  public int interfaceIndex(String interfaceName) {
    return network.segment(interfaceName).port().index();
  }

  /** Proves that tracing was alive to the end, and removes the lab whether or not it was. */
  @Override
  public void close() {
    try {
      if (unusable == null) {
        step(() -> Watch.inOrder(() -> watch.fence("liveness", network.anyWire())));
      }
    } finally {
      release();
    }
  }

  private <T> T step(Supplier<T> work) {
    if (unusable != null) {
      throw new SandwallException(
          unusable.kind(), "the lab is unusable: " + unusable.message(), null);
    }
    try {
      return SandwallException.explaining(
          () -> {
            if (hasRunPrograms && loader.isStale()) {
              use(network.firewall().namespace().call(loader::reread));
            }
            return work.get();
          });
    } catch (SandwallException e) {
      unusable = e.problem().kind() == Problem.Kind.SUITE ? null : e.problem();
      throw e;
    }
  }

  /** A step in which code that is not ours sends, and may change the rules. */
  private <T> T live(Supplier<T> work) {
    return step(
        () -> {
          hasRunPrograms = true;
          connector.stopListening();
          oracle.expectUnknownRules();
          prepare(true, true);
          network.forgetNeighbours(Neighbours.DISCOVERED);
          return work.get();
        });
  }

  private void prepare(boolean ipv6, boolean stacksAnswer) {
    if (ipv6) {
      network.enableIpv6();
    }
    if (stacksAnswer) {
      network.wake();
    }
    network.muteHosts(!stacksAnswer);
    oracle.absorb(!stacksAnswer);
  }

  private void use(Ruleset current) {
    ruleset = current;
    oracle.useRuleset(current, network.isAwake());
    settleIfAwake();
  }

  /** Programs and kept connections send between steps too, and that is no later step's traffic. */
  private void settleIfAwake() {
    if (network.isAwake()) {
      Watch.inOrder(watch::settle);
    }
  }

  /** Never 0, which would make the kernel choose an IPv4 identification. */
  private int nextTag() {
    lastTag = lastTag % 0xffff + 1;
    return lastTag;
  }

  private void release() {
    unusable = new Problem(Problem.Kind.SUITE, null, "it is closed", null);
    if (!closers.isEmpty()) {
      try {
        closers.pop().run();
      } finally {
        release();
      }
    }
  }
}
