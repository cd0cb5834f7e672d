package dev.sandwall.firewall.lab;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.oracle.Verdict;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.Identity;
import dev.sandwall.firewall.traffic.Packet;
import dev.sandwall.firewall.traffic.Program;
import dev.sandwall.linux.Errno;
import dev.sandwall.linux.NetNamespace;
import dev.sandwall.linux.SyscallException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds out what this machine can test by trying it, since versions and options say too little. */
public final class Machine {
  private static final String DROP_SSH =
      "table inet t { chain c { type filter hook input priority 0; ct state new tcp dport 22 drop; }; }";
  private static final String DROP_SSH_DUMP = "*filter\n-A INPUT -p tcp --dport 22 -j DROP\nCOMMIT";

  /**
   * One thing that was tried.
   *
   * @param essential whether no firewall test can run without it
   * @param problem null if it works
   */
  public record Ability(String name, boolean essential, @Nullable Problem problem) {}

  private Machine() {}

  /** Stops after an essential ability that is missing, since the rest stand on it. */
  public static List<Ability> examine() {
    var abilities = new ArrayList<Ability>();
    abilities.add(new Ability("network namespaces", true, namespaces()));
    if (abilities.getLast().problem == null) {
      abilities.add(
          new Ability(
              "nftables, conntrack and tracing",
              true,
              inLab(Topology.simple(), lab -> dropsSsh(lab, Rules.of(DROP_SSH)))));
    }
    if (abilities.getLast().problem != null) {
      return abilities;
    }
    optional(abilities, "IPv6", lab -> lab.send(Packet.ping().to("fd00::2")));
    optional(
        abilities,
        "iptables dumps",
        lab -> dropsSsh(lab, Rules.of(DROP_SSH_DUMP, Rules.Format.IPTABLES)));
    optional(abilities, "ipset dumps", lab -> lab.load(Rules.of("create s hash:ip")));
    optional(abilities, "capture (no_leak)", lab -> lab.capture("veth-nse").close());
    optional(abilities, "programs (run, shell)", lab -> lab.run(Program.of("true")));
    optional(
        abilities,
        "sending as another user",
        lab -> lab.send(Packet.udp(53).from(Topology.FIREWALL).as(Identity.user(1000))));
    Topology switched =
        Topology.of(Interface.ethernet("lan")).with(Host.on("lan", "a")).with(Host.on("lan", "b"));
    abilities.add(new Ability("several hosts on an interface", false, inLab(switched, _ -> {})));
    abilities.add(
        new Ability(
            "tunnel interfaces", false, inLab(Topology.of(Interface.tunnel("wg0")), _ -> {})));
    return abilities;
  }

  private static void optional(List<Ability> abilities, String name, Consumer<Lab> trial) {
    abilities.add(new Ability(name, false, inLab(Topology.simple(), trial)));
  }

  private static void dropsSsh(Lab lab, Rules rules) {
    lab.load(rules);
    Verdict verdict = lab.send(Packet.tcp(22)).verdict();
    lab.conntrack(1);
    if (verdict != Verdict.DROP) {
      throw SandwallException.oracle("a packet that the rules drop was observed as " + verdict);
    }
  }

  private static @Nullable Problem inLab(Topology topology, Consumer<Lab> trial) {
    try (var lab = Lab.start(topology)) {
      trial.accept(lab);
      return null;
    } catch (SandwallException e) {
      Problem problem = e.problem();
      boolean specific = problem.hint() != null && !problem.hint().contains("doctor");
      String kernel =
          "Linux 5.16 or newer is needed, with veth, bridge, nf_tables and nf_conntrack_netlink";
      return specific ? problem : new Problem(problem.kind(), null, problem.message(), kernel);
    }
  }

  private static @Nullable Problem namespaces() {
    try (var _ = NetNamespace.create()) {
      return null;
    } catch (SyscallException e) {
      return new Problem(
          Problem.Kind.SETUP, null, String.valueOf(e.getMessage()), namespaceRemedy(e.errno()));
    }
  }

  private static String namespaceRemedy(int errno) {
    if (errno == Errno.ENOSPC || isSet("user/max_user_namespaces", "0")) {
      return "raise the sysctls user.max_user_namespaces and user.max_net_namespaces";
    }
    if (isSet("kernel/apparmor_restrict_unprivileged_userns", "1")) {
      return "AppArmor restricts user namespaces, as on Ubuntu 24.04: use sudo, or run"
          + " \"sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0\"";
    }
    if (isSet("kernel/unprivileged_userns_clone", "0")) {
      return "use sudo, or run \"sudo sysctl kernel.unprivileged_userns_clone=1\"";
    }
    return "run as root, or inside \"unshare -Ur\"; a container needs --privileged";
  }

  private static boolean isSet(String sysctl, String value) {
    try {
      return Files.readAllLines(Path.of("/proc/sys", sysctl)).equals(List.of(value));
    } catch (IOException absent) {
      return false;
    }
  }
}
