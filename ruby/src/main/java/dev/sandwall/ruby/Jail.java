package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.MissingLibraryException;
import dev.sandwall.linux.child.Child;
import dev.sandwall.linux.seccomp.SeccompFilter;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** How to start a guest: the bubblewrap command and the files that it reads. Immutable. */
final class Jail {
  private static final String NOBODY = "65534";
  private static final String LOADER =
      "RubyVM::InstructionSequence.load_from_binary(File.binread('/.boot/prelude')).eval";
  // Bundled gems where distributions keep them apart, and data that the C library reads.
  private static final List<String> OPTIONAL_FOLDERS =
      List.of(
          "/usr/share/rubygems-integration",
          "/usr/share/gems",
          "/usr/lib64/gems",
          "/usr/lib/locale/C.utf8",
          "/usr/share/zoneinfo");
  private static final List<String> DEVICES = List.of("/dev/null", "/dev/zero", "/dev/urandom");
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
      mount();
      startRuby(profile, afterBoot);
    } catch (MissingLibraryException e) {
      throw new SandboxException(String.valueOf(e.getMessage()), "install the package libseccomp2");
    } catch (CompletionException e) {
      throw e.getCause() instanceof SandboxException cause ? cause : e;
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
  private void leaveRoot() {
    if (read("/proc/self/status").lines().anyMatch(line -> line.matches("Uid:(\t\\d+)?\t0\t.*"))
        && read("/proc/self/uid_map").lines().anyMatch(Jail::mapsNobody)) {
      add(Programs.find("setpriv", "util-linux").toString());
      add("--reuid", NOBODY, "--regid", NOBODY, "--clear-groups");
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

  private void mount() {
    // Sorted, so that a folder comes before what it holds.
    var wanted = new TreeSet<>(interpreter.folders());
    wanted.addAll(interpreter.libraries());
    wanted.add(interpreter.executable());
    OPTIONAL_FOLDERS.forEach(folder -> wanted.add(Path.of(folder)));
    var mounted = new ArrayList<Path>();
    for (Path path : wanted) {
      if (mounted.stream().noneMatch(path::startsWith) && Files.exists(path)) {
        mounted.add(path);
        add("--ro-bind", path.toString(), path.toString());
      }
    }
    DEVICES.forEach(device -> add("--dev-bind", device, device));
    add("--file", "7", "/.boot/loader.rb", "--file", "8", "/.boot/prelude");
    add("--dir", "/tmp", "--remount-ro", "/", "--chdir", "/");
  }

  private void startRuby(Profile profile, String afterBoot) {
    // The jail has neither ld.so.cache nor the /proc that $ORIGIN needs.
    Set<String> libraryPath = new LinkedHashSet<>();
    for (Path library : interpreter.libraries()) {
      if (interpreter.folders().stream().noneMatch(library::startsWith)) {
        libraryPath.add(String.valueOf(library.getParent()));
      }
    }
    add("--setenv", "LD_LIBRARY_PATH", String.join(":", libraryPath));
    // Each further arena would take 64 MiB of the address space.
    add("--setenv", "MALLOC_ARENA_MAX", "1", "--setenv", "LANG", "C.UTF-8");
    add(interpreter.executable().toString(), "--disable-gems", "-r/.boot/loader.rb", "-e", "");
    PRELUDE_CALLS.forEach(call -> add(Integer.toString(SeccompFilter.number(call))));
    add(afterBoot, Integer.toString(Child.pageSize()));
    add(profile.networked() ? "networked" : "-", profile.guarded() ? "guarded" : "-");
  }

  private void add(String... arguments) {
    Collections.addAll(command, arguments);
  }

  private static String read(String path) {
    try (var file = new FileInputStream(path)) {
      return new String(file.readAllBytes(), ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
