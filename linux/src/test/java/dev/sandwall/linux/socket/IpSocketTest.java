package dev.sandwall.linux.socket;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.NetNamespace;
import dev.sandwall.linux.SyscallException;
import org.junit.jupiter.api.Test;

class IpSocketTest {
  @Test
  void closingFreesThePortWhileACopyOfTheDescriptorLives() {
    try (var namespace = NetNamespace.create();
        var next = namespace.call(() -> IpSocket.tcp(false))) {
      IpSocket first = namespace.call(() -> IpSocket.tcp(false));
      first.bind(new byte[4], 80, 0);
      first.listen();
      try (var _ = Descriptor.duplicate(first.socket.descriptor().number())) {
        assertThatExceptionOfType(SyscallException.class)
            .isThrownBy(() -> next.bind(new byte[4], 80, 0));
        first.close();
        assertThatNoException().isThrownBy(() -> next.bind(new byte[4], 80, 0));
      }
    }
  }
}
