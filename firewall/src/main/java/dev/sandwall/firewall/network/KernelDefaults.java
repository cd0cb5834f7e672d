package dev.sandwall.firewall.network;

import dev.sandwall.linux.Errno;
import dev.sandwall.linux.NetNamespace;
import dev.sandwall.linux.SyscallException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Undoes what a new namespace inherits. The kernel copies the host's IPv4 interface settings into
 * it, and a verdict must not depend on the machine that runs the test.
 */
final class KernelDefaults {
  private static final List<String> OFF =
      List.of(
          "forwarding",
          "rp_filter",
          "accept_local",
          "route_localnet",
          "src_valid_mark",
          "bc_forwarding",
          "proxy_arp",
          "arp_ignore",
          "arp_filter",
          "arp_announce",
          "arp_accept",
          "arp_notify",
          "drop_unicast_in_l2_multicast",
          "disable_policy",
          "log_martians");

  private static final List<String> ON =
      List.of("send_redirects", "accept_redirects", "secure_redirects", "shared_media");

  private static @Nullable Map<String, String> corrections;

  private KernelDefaults() {}

  static void restore(NetNamespace fresh) {
    corrections(fresh).forEach(fresh::writeSysctl);
    // IPv6 stays off, and silent, until a step needs it.
    writeIfPresent(fresh, "ipv6/conf/default/disable_ipv6", "1");
  }

  static void writeIfPresent(NetNamespace namespace, String path, String value) {
    try {
      namespace.writeSysctl(path, value);
    } catch (SyscallException e) {
      if (e.errno() != Errno.ENOENT) {
        throw e;
      }
    }
  }

  /** Found once, since most machines need few or none and every lab would pay for all. */
  private static synchronized Map<String, String> corrections(NetNamespace fresh) {
    if (corrections == null) {
      corrections = differences(fresh);
    }
    return corrections;
  }

  /** The writes that bring a namespace's settings back to the kernel's own. */
  static Map<String, String> differences(NetNamespace namespace) {
    var found = new LinkedHashMap<String, String>();
    for (String setting : Stream.concat(OFF.stream(), ON.stream()).toList()) {
      String standard = ON.contains(setting) ? "1" : "0";
      if (!namespace.readSysctl("ipv4/conf/all/" + setting).equals(standard)
          || !namespace.readSysctl("ipv4/conf/default/" + setting).equals(standard)) {
        for (String scope : List.of("all", "default", "lo")) {
          found.put("ipv4/conf/" + scope + "/" + setting, standard);
        }
      }
    }
    return found;
  }
}
