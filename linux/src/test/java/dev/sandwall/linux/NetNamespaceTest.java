package dev.sandwall.linux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class NetNamespaceTest {
  @Test
  void aNestedCallReturnsToTheOuterNamespaceAndTheCallerNeverMoves() {
    Path own = current();
    try (var outer = NetNamespace.create();
        var inner = NetNamespace.create()) {
      List<Path> seen =
          outer.call(() -> List.of(current(), inner.call(NetNamespaceTest::current), current()));
      assertThat(seen.get(0)).isEqualTo(seen.get(2)).isNotEqualTo(seen.get(1));
      assertThat(seen).doesNotContain(own);
    }
    assertThat(current()).isEqualTo(own);
  }

  @Test
  void aClosedNamespaceRunsNothing() {
    NetNamespace closed = NetNamespace.create();
    closed.close();
    assertThatExceptionOfType(SyscallException.class)
        .isThrownBy(() -> closed.call(NetNamespaceTest::current))
        .withMessageStartingWith("setns");
  }

  @Test
  void aSysctlIsTheNamespacesOwnAndCannotClimbOut() {
    try (var one = NetNamespace.create();
        var other = NetNamespace.create()) {
      one.writeSysctl("ipv4/ip_default_ttl", "7");
      assertThat(
              List.of(
                  one.readSysctl("ipv4/ip_default_ttl"), other.readSysctl("ipv4/ip_default_ttl")))
          .containsExactly("7", "64");
      assertThatExceptionOfType(SyscallException.class)
          .isThrownBy(() -> one.readSysctl("../kernel/ostype"));
    }
  }

  @Test
  void aMissingLibraryIsNamed() {
    assertThatExceptionOfType(MissingLibraryException.class)
        .isThrownBy(() -> NativeLibrary.named("libabsent.so.1").function("f").call())
        .withMessage("libabsent.so.1 is not installed");
  }

  private static Path current() {
    try {
      return Files.readSymbolicLink(Path.of("/proc/thread-self/ns/net"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
