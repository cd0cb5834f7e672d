package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.Memory;
import dev.sandwall.linux.child.Child;
import dev.sandwall.linux.child.Pipe;
import dev.sandwall.linux.child.ProcessRef;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * A jailed Ruby that has booted and waits for the one script that it will run. It dies with the
 * thread that made it, which must also be the one to use and close it.
 */
final class Guest implements AutoCloseable {
  /** Memory that the prelude takes after the boot, mostly for its watchdog's stacks. */
  static final long PRELUDE_BYTES = 4 << 20;

  private static final Duration BOOT_LIMIT = Duration.ofSeconds(60);

  private final Deque<Runnable> cleanUp = new ArrayDeque<>();
  private final Reports reports = new Reports();
  private final Memory buffer;
  private final Pipe stdin;
  private final Descriptor stdout;
  private final Descriptor stderr;
  private final Descriptor requests;
  private final Descriptor reportPipe;
  private final Child bubblewrap;
  private final ProcessRef process;
  private final Footprint bootFootprint;
  private final Duration bootCpuTime;
  private final Duration bubblewrapCpuTime;

  Guest(Jail jail, Memory buffer) {
    this.buffer = buffer;
    try {
      stdin = own(Pipe.withNonBlockingWriter());
      Pipe out = own(Pipe.open());
      Pipe err = own(Pipe.open());
      Pipe request = own(Pipe.open());
      Pipe report = own(Pipe.open());
      stdout = out.reader();
      stderr = err.reader();
      requests = request.writer();
      reportPipe = report.reader();
      bubblewrap =
          jail.start(stdin.reader(), out.writer(), err.writer(), request.reader(), report.writer());
      cleanUp.push(bubblewrap::close);
      List.of(stdin.reader(), out.writer(), err.writer(), request.reader(), report.writer())
          .forEach(Descriptor::close);
      awaitReady();
      process = new ProcessRef(reports.pid());
      cleanUp.push(this::end);
      bootFootprint = ProcessStatus.of(process.pid()).footprint();
      bootCpuTime = ProcessRef.cpuTime(process.pid());
      bubblewrapCpuTime = ProcessRef.cpuTime(bubblewrap.pid());
    } catch (RuntimeException e) {
      close();
      throw BootFailure.explain(e);
    }
  }

  /** False if something killed the guest while it waited. */
  boolean isWaiting() {
    return !Descriptor.awaitReadable(List.of(reportPipe), Duration.ZERO);
  }

  /** Hands the script over, in the form that request.rb reads. */
  void send(Request request) {
    Limits limits = request.limits();
    var fields = new ArrayList<byte[]>();
    for (long number :
        new long[] {
          bootFootprint.addressSpace() + PRELUDE_BYTES + limits.memoryBytes(),
          // Out of reach while the host keeps time; it ends the guest of a host that is stopped.
          (limits.time().toSeconds() + 2) * Math.min(limits.threads() + 1L, 64),
          limits.objects(),
          limits.threads(),
          limits.diskBytes(),
          limits.level() == Level.STANDARD ? 1 : 0,
          request.inputWait().isZero() ? 0 : 1,
          request.args().size()
        }) {
      fields.add(Long.toString(number).getBytes(UTF_8));
    }
    request.args().forEach(argument -> fields.add(argument.getBytes(UTF_8)));
    request
        .sources()
        .forEach((name, content) -> fields.addAll(List.of(name.getBytes(UTF_8), content)));

    int size =
        Integer.BYTES + fields.stream().mapToInt(field -> Integer.BYTES + field.length).sum();
    ByteBuffer message = ByteBuffer.allocate(size).putInt(fields.size());
    fields.forEach(field -> message.putInt(field.length).put(field));
    requests.write(message.array());
  }

  /** Waits for the guest's end. The processor time is what was used since the boot. */
  Child.Exit awaitExit() {
    Child.Exit exit = bubblewrap.await();
    return new Child.Exit(exit.code(), exit.cpuTime().minus(bootCpuTime).minus(bubblewrapCpuTime));
  }

  /** Reads from one of the guest's pipes, and closes it at its end. */
  byte[] read(Descriptor pipe) {
    byte[] bytes = pipe.read(buffer);
    if (bytes == null || bytes.length == 0) {
      pipe.close();
      return new byte[0];
    }
    return bytes;
  }

  Pipe stdin() {
    return stdin;
  }

  Descriptor stdout() {
    return stdout;
  }

  Descriptor stderr() {
    return stderr;
  }

  Descriptor reportPipe() {
    return reportPipe;
  }

  Reports reports() {
    return reports;
  }

  ProcessRef process() {
    return process;
  }

  Footprint bootFootprint() {
    return bootFootprint;
  }

  Duration bootCpuTime() {
    return bootCpuTime;
  }

  @Override
  public void close() {
    while (!cleanUp.isEmpty()) {
      cleanUp.pop().run();
    }
  }

  // The guest first, so that bubblewrap reaps it and no orphan is left to init.
  private void end() {
    process.kill();
    process.close();
    bubblewrap.await();
  }

  private Pipe own(Pipe pipe) {
    cleanUp.push(pipe::close);
    return pipe;
  }

  private void awaitReady() {
    while (!reports.isReady()) {
      if (!Descriptor.awaitReadable(List.of(reportPipe), BOOT_LIMIT)) {
        throw BootFailure.explain("it was not ready after " + Quantities.formatTime(BOOT_LIMIT));
      }
      reports.accept(read(reportPipe));
      if (reportPipe.number() == -1) {
        throw BootFailure.explain(lastWords());
      }
    }
  }

  private String lastWords() {
    var words = new ByteArrayOutputStream();
    while (stderr.number() != -1 && Descriptor.awaitReadable(List.of(stderr), BOOT_LIMIT)) {
      words.writeBytes(read(stderr));
    }
    return words.toString(UTF_8);
  }
}
