package dev.sandwall.linux.child;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.Memory;
import dev.sandwall.linux.SyscallException;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ChildTest {
  private final Pipe input = Pipe.withNonBlockingWriter();
  private final Pipe output = Pipe.open();

  @AfterEach
  void closePipes() {
    input.close();
    output.close();
  }

  @Test
  void getsTheDescriptorsGivenAndNoOthers() throws IOException {
    try (var _ = new FileInputStream("/dev/null");
        var child = start("/bin/ls", "/proc/self/fd")) {
      // The fifth is the folder that ls reads.
      assertThat(readAll()).isEqualTo("0\n1\n2\n3\n4\n");
      assertThat(child.await().code()).isZero();
    }
  }

  @Test
  void hasAnEmptyEnvironment() {
    try (var _ = start("/usr/bin/env")) {
      assertThat(readAll()).isEmpty();
    }
  }

  @Test
  void leadsItsOwnProcessGroup() {
    try (var child = start("/usr/bin/cut", "-d ", "-f5", "/proc/self/stat")) {
      assertThat(readAll()).isEqualTo(child.pid() + "\n");
    }
  }

  @Test
  void reportsItsExitCodeAndProcessorTime() {
    try (var child = start("/bin/sh", "-c", "for i in $(seq 20000); do :; done; exit 7")) {
      assertThat(child.await().code()).isEqualTo(7);
      assertThat(child.await().cpuTime()).isPositive();
    }
  }

  @Test
  void dyingBySignalIs128PlusItsNumber() {
    try (var child = start("/bin/cat");
        var process = new ProcessRef(child.pid())) {
      assertThat(ProcessRef.cpuTime(process.pid())).isGreaterThanOrEqualTo(Duration.ZERO);
      process.kill();
      assertThat(child.await().code()).isEqualTo(137);
      assertThat(process.signal(15)).isFalse();
      assertThat(ProcessRef.cpuTime(process.pid())).isZero();
      assertThatThrownBy(() -> new ProcessRef(child.pid())).hasMessageContaining("pidfd_open");
    }
  }

  @Test
  void closingKillsAndReaps() {
    Child child = start("/bin/cat");
    assertThat(ProcessHandle.of(child.pid())).isPresent();
    child.close();
    assertThat(ProcessHandle.of(child.pid())).isEmpty();
  }

  @Test
  void namesAProgramThatIsMissing() {
    assertThatThrownBy(() -> start("/no/such/program"))
        .isInstanceOf(SyscallException.class)
        .hasMessageStartingWith("start /no/such/program: ");
  }

  @Test
  void pipeTakesWhatFitsUntilItsReaderLeaves() {
    var set = new PollSet(2);
    set.forReading(0, input.reader());
    set.forWriting(1, input.writer());
    assertThat(set.await(PollSet.FOREVER)).isTrue();
    assertThat(List.of(set.isReady(0), set.isReady(1))).containsExactly(false, true);

    assertThat(input.offer(new byte[1 << 22])).isBetween(Child.pageSize(), (1 << 22) - 1);
    assertThat(input.offer(new byte[1])).isZero();
    set.await(PollSet.FOREVER);
    assertThat(List.of(set.isReady(0), set.isReady(1))).containsExactly(true, false);
    set.clear(0);
    assertThat(set.await(0)).isFalse();

    input.reader().close();
    assertThat(input.offer(new byte[1])).isEqualTo(Pipe.BROKEN);
  }

  @Test
  void aLowDescriptorIsNotOverwrittenOnItsWay() throws IOException {
    // Not to be closed: it is this JVM's own.
    var ownStderr = new Descriptor(2);
    List<Descriptor> descriptors =
        List.of(input.reader(), output.writer(), output.writer(), ownStderr);

    try (var _ = Child.start(List.of("/bin/readlink", "/proc/self/fd/3"), descriptors)) {
      output.writer().close();
      assertThat(readAll()).isEqualTo(Files.readSymbolicLink(ownStderr.path()) + "\n");
    }
  }

  @Test
  void anOfferToAClosedEndIsAFault() {
    input.writer().close();
    assertThatThrownBy(() -> input.offer(new byte[1])).isInstanceOf(SyscallException.class);
  }

  private Child start(String... command) {
    try (Descriptor out = output.writer()) {
      return Child.start(List.of(command), List.of(input.reader(), out, out, out));
    }
  }

  private String readAll() {
    var text = new StringBuilder();
    var buffer = new Memory(4096);
    byte[] bytes;
    do {
      bytes = output.reader().read(buffer);
      text.append(new String(bytes, UTF_8));
    } while (bytes.length > 0);
    return text.toString();
  }
}
