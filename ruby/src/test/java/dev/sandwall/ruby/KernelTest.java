package dev.sandwall.ruby;

import static dev.sandwall.ruby.Jails.KERNEL_ONLY;
import static dev.sandwall.ruby.Jails.PATIENT;
import static dev.sandwall.ruby.Jails.output;
import static dev.sandwall.ruby.Jails.plain;
import static dev.sandwall.ruby.Jails.script;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.linux.seccomp.SeccompFilter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What the kernel and the host hold with the prelude's refusals and watchdog left out. Each control
 * is the same harmless code under plain Ruby.
 */
class KernelTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Process.wait(fork { exit! })",
        "Process.wait(spawn(RbConfig.ruby, '-e1'))",
        "IO.popen([RbConfig.ruby, '-e1']).close",
        "exec(RbConfig.ruby, '-e', 'print :done')",
        "Socket.new(:INET, :STREAM)",
        "Socket.new(:INET, :DGRAM)",
        "Socket.new(:UNIX, :STREAM)",
        "Socket.new(16, :RAW)",
        "Socket.pair(:UNIX, :STREAM)",
        "Process.kill(0, 0)",
        "Process.setsid rescue Process.setpgid(0, 0)",
        "Process.setpriority(Process::PRIO_PROCESS, 0, 19)",
        "IO.pipe[0].fcntl(1031, 4096)",
        "IO.pipe[0].fcntl(8, Process.pid)",
        "Process.setrlimit(:AS, Process::RLIM_INFINITY)",
      })
  void deniesWhatThePreludeWouldRefuse(String attempt) {
    String code =
        "require 'socket'; require 'rbconfig'\nbegin\n"
            + attempt
            + "\nprint :done\nrescue SystemCallError => e\nprint e.class\nend";

    assertThat(plain(folder, code).stdout()).isEqualTo("done");
    assertThat(output(KERNEL_ONLY.run(script(code)))).isEqualTo("Errno::EPERM");
  }

  @Test
  void deniesSystemCallsOutsideTheAllowList() {
    String names =
        "execve execveat ptrace process_vm_readv process_vm_writev mount umount2 chroot unshare"
            + " setns keyctl add_key io_uring_setup bpf perf_event_open memfd_create shmctl semctl"
            + " msgctl mq_open inotify_init1 setxattr mknodat capset seccomp prctl pidfd_open tkill"
            + " sched_setscheduler sched_setaffinity fallocate vmsplice epoll_create1 name_to_handle_at";
    String numbers =
        Arrays.stream(names.split(" "))
            .map(name -> name + ": " + SeccompFilter.number(name))
            .collect(Collectors.joining(", "));
    // Every argument is invalid, so the kernel itself does nothing, and answers with another error.
    String code =
        "{"
            + numbers
            + "}.each { |name, number| begin; syscall(number, -1, -1, -1, -1, -1, -1)\n"
            + "rescue Errno::EPERM; print name, ' '; rescue SystemCallError; end }";

    assertThat(plain(folder, code)).isEqualTo(new Jails.Plain(0, "", ""));
    assertThat(output(KERNEL_ONLY.run(script(code)))).isEqualTo(names + " ");
  }

  @Test
  void aCallOfAForeignArchitectureIsNotLetThrough() {
    // On x86-64 this bit selects the x32 conventions. Elsewhere it makes an unknown call.
    int number = 0x40000000 | SeccompFilter.number("getpid");
    String code = "begin; syscall(" + number + "); rescue Errno::ENOSYS; end";

    assertThat(plain(folder, code).exitCode()).isZero();
    boolean x86 = System.getProperty("os.arch").equals("amd64");
    assertThat(KERNEL_ONLY.run(script(code)).exitCode()).isEqualTo(x86 ? 128 + 31 : 1);
  }

  @Test
  void boundsThreads() {
    String code =
        "n = 0; begin; 100.times { Thread.new { sleep }; n += 1 }; rescue ThreadError; end; print n";

    assertThat(plain(folder, code).stdout()).isEqualTo("100");
    Result result = KERNEL_ONLY.run(script(code).withLimits(PATIENT.withThreads(4)));
    assertThat(Integer.parseInt(output(result))).isBetween(3, 15);
  }

  @Test
  void boundsMemory() {
    String code = "begin; print ('x' * 100_000_000).size; rescue NoMemoryError; print :no; end";

    assertThat(output(KERNEL_ONLY.run(script(code)))).isEqualTo("100000000");
    Request small = script(code).withLimits(PATIENT.withMemoryBytes(64 << 20));
    assertThat(output(KERNEL_ONLY.run(small))).isEqualTo("no");
  }

  @Test
  void deniesSharedMemoryWhichTheLimitWouldMiss() {
    String code =
        """
        zero = File.open("/dev/zero", "r+")
        [[0x22, -1], [0x21, -1], [0x01, zero.fileno]].each do |flags, file|
          print "mapped " if syscall(%d, 0, 4096, 3, flags, file, 0)
        rescue Errno::EPERM
          print "denied "
        end
        """
            .formatted(SeccompFilter.number("mmap"));

    assertThat(plain(folder, code).stdout()).isEqualTo("mapped mapped mapped ");
    assertThat(output(KERNEL_ONLY.run(script(code)))).isEqualTo("mapped denied denied ");
  }

  @Test
  void pageTablesCountAsMemory() {
    // One page in each gibibyte costs two pages of tables, which RLIMIT_AS does not see.
    String code =
        """
        4000.times do |i|
          page = syscall(%d, (1 << 40) + (i << STEP), 4096, 3, 0x100022, -1, 0)
          syscall(%d, page, 1, 0)
        end
        sleep SECONDS
        """
            .formatted(SeccompFilter.number("mmap"), SeccompFilter.number("getrandom"));
    Limits limits = PATIENT.withMemoryBytes(24 << 20);

    Request dense = Request.of("STEP = 12; SECONDS = 0.2\n" + code).withLimits(limits);
    Request sparse = Request.of("STEP = 30; SECONDS = 600\n" + code).withLimits(limits);

    assertThat(output(KERNEL_ONLY.run(dense))).isEmpty();
    assertThat(KERNEL_ONLY.run(sparse).status()).isEqualTo(Status.MEMORY_LIMIT);
  }

  @Test
  void pageTablesCountAfterTheFirstThreadHasEnded() {
    // Fiddle lets go of the interpreter's lock, so the second thread goes on.
    String code =
        """
        require "rubygems"
        require "fiddle"
        Thread.new do
          sleep 0.1
          print :alone
          4000.times { |i| syscall(%d, syscall(%d, (1 << 40) + (i << 30), 4096, 3, 0x100022, -1, 0), 1, 0) }
          sleep
        end
        Fiddle::Function.new(Fiddle::Handle::DEFAULT["syscall"], [Fiddle::TYPE_LONG] * 2, 0).call(%d, 0)
        """
            .formatted(
                SeccompFilter.number("getrandom"),
                SeccompFilter.number("mmap"),
                SeccompFilter.number("exit"));

    Result result =
        KERNEL_ONLY.run(
            Request.of(code)
                .withLimits(PATIENT.withMemoryBytes(24 << 20).withTime(Duration.ofSeconds(30))));

    assertThat(result.status()).as("%s", result).isEqualTo(Status.MEMORY_LIMIT);
    assertThat(result.stdout()).isEqualTo("alone");
  }

  @Test
  void boundsDescriptors() {
    String code =
        "held = []; begin; 500.times { held << File.open(__FILE__) }; rescue Errno::EMFILE; end\n"
            + "print held.size";

    assertThat(plain(folder, code).stdout()).isEqualTo("500");
    assertThat(Integer.parseInt(output(KERNEL_ONLY.run(script(code))))).isBetween(100, 128);
  }

  @Test
  void theHostKeepsTimeAndOutputByItself() {
    Request endless = script("loop {}").withLimits(PATIENT.withTime(Duration.ofMillis(100)));
    assertThat(KERNEL_ONLY.run(endless).status()).isEqualTo(Status.TIME_LIMIT);
    assertThat(KERNEL_ONLY.run(script("loop { puts 'y' * 999 }")).status())
        .isEqualTo(Status.OUTPUT_LIMIT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ok", "time_limit", "sandbox_failure", "cancelled"})
  void aScriptCannotClaimWhatOnlyTheHostObserves(String label) {
    String code = "IO.for_fd(4).syswrite(\"end " + label + " \\n\"); exit!(1)";
    assertThat(KERNEL_ONLY.run(script(code)).status()).isEqualTo(Status.ERROR);
  }

  @Test
  void theHostStopsReadingAFloodOfReports() {
    String code =
        "pipe = IO.for_fd(4); begin; loop { pipe.syswrite('x' * 4096) }; rescue Errno::EPIPE\n"
            + "print :cut; end";
    assertThat(output(KERNEL_ONLY.run(script(code)))).isEqualTo("cut");
  }
}
