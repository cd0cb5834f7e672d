package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.MissingLibraryException;
import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.child.Child;
import dev.sandwall.linux.seccomp.SeccompFilter;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** How to start a guest: the bubblewrap command and the files that it reads. Immutable. */
final class Jail {
  private static final String NOBODY = "65534";
  private static final String LOADER =
      "RubyVM::InstructionSequence.load_from_binary(IO.open(8, 'rb', &:read)).eval";
  private static final List<String> PRELUDE_CALLS =
      List.of("mount", "capget", "capset", "prctl", "seccomp", "getrusage");

  /**
   * What kind of jail to build.
   *
   * @param guarded false leaves out the prelude's refusals and watchdog, to test the kernel alone
   */
  record Profile(@Nullable Path ruby, boolean networked, boolean guarded) {}

  private final Interpreter interpreter;
  private final byte[] allowList;
  private final List<String> command = new ArrayList<>();

  /** Throws SandboxException if a part is missing. */
  Jail(Profile profile) {
    // Ruby answers while this thread links and runs libseccomp.
    var survey =
        CompletableFuture.supplyAsync(
            () -> Interpreter.survey(profile.ruby()),
            task -> Thread.ofPlatform().daemon().start(task));
    try {
      allowList = SyscallPolicy.allowList(profile.networked());
      String afterBoot = HexFormat.of().formatHex(SyscallPolicy.afterBoot());
      leaveRoot();
      isolate(profile.networked());
      interpreter = survey.join();
      startRuby(profile, afterBoot);
    } catch (MissingLibraryException e) {
      throw new SandboxException(String.valueOf(e.getMessage()), "install the package libseccomp2");
    } catch (CompletionException e) {
      throw e.getCause() instanceof SandboxException cause ? cause : e;
    } catch (IOException | UncheckedIOException | SyscallException e) {
      throw BootFailure.explain(e);
    }
  }

  String rubyVersion() {
    return interpreter.version();
  }

  /** Starts a guest that dies with the calling thread. */
  Child start(
      Descriptor stdin,
      Descriptor stdout,
      Descriptor stderr,
      Descriptor requests,
      Descriptor reports) {
    try (var filter = readable(allowList);
        var loader = readable(LOADER.getBytes(UTF_8));
        var prelude = readable(interpreter.prelude())) {
      return Child.start(
          command,
          List.of(stdin, stdout, stderr, requests, reports, reports, filter, loader, prelude));
    }
  }

  private static Descriptor readable(byte[] content) {
    try (var file = Descriptor.inMemory(content)) {
      return Descriptor.open(file.path().toString(), Descriptor.O_RDONLY);
    }
  }

  // Root of a user namespace that maps nobody else is an ordinary user outside it. The prelude
  // proves that, and refuses to go on if not.
  private void leaveRoot() throws IOException {
    if (read("/proc/self/status").lines().anyMatch(line -> line.matches("Uid:(\t\\d+)?\t0\t.*"))
        && read("/proc/self/uid_map").lines().anyMatch(Jail::mapsNobody)) {
      // This clears the other groups too, and starts faster than setpriv.
      add(
          Programs.find("unshare", "util-linux").toString(),
          "--setuid",
          NOBODY,
          "--setgid",
          NOBODY);
    }
  }

  private static boolean mapsNobody(String range) {
    String[] columns = range.strip().split(" +", -1);
    long offset = Long.parseLong(NOBODY) - Long.parseLong(columns[0]);
    return offset >= 0 && offset < Long.parseLong(columns[2]);
  }

  // No --new-session: the scheduler would give each session the share of a whole program, however
  // nice it is. The guest has no terminal to abuse, and a process group of its own.
  private void isolate(boolean networked) {
    add(Programs.find("bwrap", "bubblewrap").toString());
    add("--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup");
    if (!networked) {
      add("--unshare-net");
    }
    add("--uid", NOBODY, "--gid", NOBODY, "--hostname", "sandbox");
    add("--as-pid-1", "--die-with-parent", "--info-fd", "5", "--seccomp", "6");
    // For seal.rb, which gives both up.
    add("--cap-drop", "ALL", "--cap-add", "CAP_SYS_ADMIN", "--cap-add", "CAP_SETPCAP");
  }

  private void startRuby(Profile profile, String afterBoot) {
    var tree = new FileTree(interpreter);
    command.addAll(tree.mountOptions());
    add("--file", "7", "/loader.rb");
    add("--dir", "/tmp", "--remount-ro", "/", "--chdir", "/");
    add("--setenv", "LD_LIBRARY_PATH", tree.libraryPath(), "--setenv", "LANG", "C.UTF-8");
    // Each further arena would take 64 MiB of the address space.
    add("--setenv", "MALLOC_ARENA_MAX", "1");
    add(interpreter.executable().toString(), "--disable-gems", "-r/loader.rb", "-e", "");

    // For system_calls.rb, mounts.rb, seal.rb and boot.rb in turn.
    PRELUDE_CALLS.forEach(call -> add(Integer.toString(SeccompFilter.number(call))));
    add(Integer.toString(Child.pageSize()), Integer.toString(tree.usrEntries().size()));
    command.addAll(tree.usrEntries());
    add(afterBoot, profile.networked() ? "networked" : "-", profile.guarded() ? "guarded" : "-");
  }

  private void add(String... arguments) {
    Collections.addAll(command, arguments);
  }

  private static String read(String path) throws IOException {
    try (var file = new FileInputStream(path)) {
      return new String(file.readAllBytes(), ISO_8859_1);
    }
  }
}
