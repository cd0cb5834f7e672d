package dev.sandwall.firewall.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.linux.NetNamespace;
import org.junit.jupiter.api.Test;

class KernelDefaultsTest {
  @Test
  void whatAHardenedOrDockerHostWouldHandDownIsUndone() {
    try (var inherited = NetNamespace.create()) {
      inherited.writeSysctl("ipv4/conf/default/rp_filter", "2");
      inherited.writeSysctl("ipv4/conf/all/forwarding", "1");
      inherited.writeSysctl("ipv4/conf/all/send_redirects", "0");
      KernelDefaults.differences(inherited).forEach(inherited::writeSysctl);
      assertThat(inherited.readSysctl("ipv4/conf/default/rp_filter")).isEqualTo("0");
      assertThat(inherited.readSysctl("ipv4/ip_forward")).isEqualTo("0");
      assertThat(inherited.readSysctl("ipv4/conf/all/send_redirects")).isEqualTo("1");
      assertThat(KernelDefaults.differences(inherited)).isEmpty();
    }
  }
}
