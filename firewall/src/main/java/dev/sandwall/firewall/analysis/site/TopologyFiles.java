package dev.sandwall.firewall.analysis.site;

import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Cidr;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.suite.Documents;
import dev.sandwall.firewall.suite.Fields;
import dev.sandwall.firewall.suite.TopologyReader;
import dev.sandwall.firewall.suite.Value;
import dev.sandwall.firewall.topology.Host;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Topology;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads what --topology names: a topology, a whole suite, or a machine's saved "ip -j" output. */
final class TopologyFiles {
  private TopologyFiles() {}

  /** A suite's users are added to the map. */
  static Topology read(List<Path> files, Map<String, Integer> users) {
    var saved = new SavedHost();
    for (Path file : files) {
      byte[] text = InputFiles.read(file);
      if (SavedHost.looksLike(text)) {
        saved.add(file, text);
      } else if (files.size() > 1) {
        throw SandwallException.badInput(
            file + " is not the output of \"ip -j\", and only that can be given in several files");
      } else {
        return fromDocument(file, users);
      }
    }
    try {
      return saved.topology();
    } catch (SandwallException e) {
      throw new SandwallException(e.problem().orAt(Location.of(files.getFirst().toString())));
    }
  }

  private static Topology fromDocument(Path file, Map<String, Integer> users) {
    Value root;
    Fields keys;
    try {
      root = Documents.read(file);
      keys = root.fields();
    } catch (SandwallException e) {
      Problem problem = e.problem();
      throw new SandwallException(
          new Problem(
              problem.kind(),
              problem.location(),
              problem.message(),
              "give a topology in YAML, or " + SavedHost.HINT));
    }
    if (!keys.has("topology") && !keys.has("tests")) {
      return TopologyReader.read(root, null);
    }
    for (Fields.Entry user :
        keys.read("users", all -> all.fields().entries(), List.<Fields.Entry>of())) {
      users.put(user.name(), user.value().integer(0, Integer.MAX_VALUE));
    }
    return TopologyReader.read(keys.require("topology"), keys.get("network"));
  }

  /** An interface with no host gets one. */
  static Topology withHosts(Topology given, List<String> assumptions) {
    Topology topology = given.as(Topology.Kind.OWN);
    for (Interface own : given.interfaces()) {
      if (given.hostsOn(own.name()).isEmpty()) {
        var addresses = new ArrayList<Cidr>();
        for (boolean v6 : List.of(false, true)) {
          own.addresses().stream()
              .filter(subnet -> subnet.v6() == v6 && !subnet.address().isLinkLocal())
              .flatMap(subnet -> neighbours(given, subnet))
              .findFirst()
              .ifPresent(addresses::add);
        }
        topology =
            topology.with(
                new Host(
                    Site.hostName(own.name()), own.name(), addresses, Host.DEFAULT_DEVICE, null));
        assumptions.add(
            "a host on "
                + own.name()
                + ", of the same name"
                + (addresses.isEmpty() ? "" : ", has " + addresses.getFirst()));
      }
    }
    return topology;
  }

  /** Addresses for a host in a subnet: its gateways', then the lowest. */
  private static Stream<Cidr> neighbours(Topology topology, Cidr subnet) {
    Ip network = subnet.network();
    return Stream.concat(
            topology.routes().stream().flatMap(route -> Stream.ofNullable(route.via())),
            Stream.of(1, 2, 3, 0)
                .map(host -> new Ip(network.v6(), network.high(), network.low() + host)))
        .filter(address -> subnet.contains(address) && topology.ownerOf(address) == null)
        .map(address -> new Cidr(address, subnet.prefixLength()));
  }
}
