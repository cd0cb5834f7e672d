package dev.sandwall.ruby;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * What a guest sees of the host: Ruby and what it needs, read-only, each at its own path.
 *
 * <p>bubblewrap reads the whole mount table again for every mount, which would make a mount for
 * each library a fifth of the cost of a run. So it mounts /usr whole, and mounts.rb narrows that to
 * the wanted entries while the guest boots.
 */
final class FileTree {
  private static final Path USR = Path.of("/usr");
  // Most distributions make these links into /usr.
  private static final List<String> ALIASES = List.of("bin", "lib", "lib64");
  // Bundled gems where distributions keep them apart, and data that the C library reads.
  private static final List<String> OPTIONAL_FOLDERS =
      List.of(
          "/usr/share/rubygems-integration",
          "/usr/share/gems",
          "/usr/lib64/gems",
          "/usr/lib/locale/C.utf8",
          "/usr/share/zoneinfo");
  private static final List<String> DEVICES = List.of("/dev/null", "/dev/zero", "/dev/urandom");

  private final List<String> mountOptions = new ArrayList<>();
  private final List<String> usrEntries = new ArrayList<>();
  private final Set<String> libraryFolders = new LinkedHashSet<>();
  private final Set<Path> aliases = new TreeSet<>();

  FileTree(Interpreter interpreter) {
    try {
      findAliases();
      List<Path> wanted = wanted(interpreter);
      mount(wanted);
      for (Path library : interpreter.libraries()) {
        if (wanted.contains(unalias(library))) {
          libraryFolders.add(String.valueOf(library.getParent()));
        }
      }
    } catch (IOException e) {
      throw new SandboxException("cannot read Ruby's files: " + e, "reinstall Ruby");
    }
  }

  /** For bubblewrap. */
  List<String> mountOptions() {
    return mountOptions;
  }

  /** For mounts.rb: pairs of a path in /usr and what it finally leads to, both relative to /usr. */
  List<String> usrEntries() {
    return usrEntries;
  }

  /** The jail has neither ld.so.cache nor the /proc that $ORIGIN needs. */
  String libraryPath() {
    return String.join(":", libraryFolders);
  }

  private void findAliases() throws IOException {
    for (String name : ALIASES) {
      Path link = Path.of("/", name);
      if (Files.exists(link) && link.toRealPath().equals(USR.resolve(name))) {
        aliases.add(link);
        Collections.addAll(mountOptions, "--symlink", "usr/" + name, link.toString());
      }
    }
  }

  private Path unalias(Path path) {
    return aliases.stream().anyMatch(path::startsWith) ? Path.of("/usr" + path) : path;
  }

  private List<Path> wanted(Interpreter interpreter) {
    // Sorted, so that a folder comes before what it holds.
    var candidates = new TreeSet<Path>();
    interpreter.folders().forEach(folder -> candidates.add(unalias(folder)));
    interpreter.libraries().forEach(library -> candidates.add(unalias(library)));
    candidates.add(unalias(interpreter.executable()));
    OPTIONAL_FOLDERS.forEach(folder -> candidates.add(Path.of(folder)));
    var wanted = new ArrayList<Path>();
    for (Path path : candidates) {
      if (wanted.stream().noneMatch(path::startsWith) && Files.exists(path)) {
        wanted.add(path);
      }
    }
    return wanted;
  }

  private void mount(List<Path> wanted) throws IOException {
    boolean narrowed = true;
    for (Path path : wanted) {
      narrowed &= !path.startsWith(USR) || staysInUsr(path);
    }
    for (Path path : wanted) {
      if (narrowed && path.startsWith(USR)) {
        usrEntries.add(USR.relativize(path).toString());
        usrEntries.add(USR.relativize(path.toRealPath()).toString());
      } else {
        Collections.addAll(mountOptions, "--ro-bind", path.toString(), path.toString());
      }
    }
    if (!usrEntries.isEmpty()) {
      Collections.addAll(mountOptions, "--ro-bind", "/usr", "/usr");
    }
    DEVICES.forEach(device -> Collections.addAll(mountOptions, "--dev-bind", device, device));
  }

  // A link that leaves /usr on its way would lead nowhere while the guest boots.
  private boolean staysInUsr(Path path) throws IOException {
    if (!path.startsWith(USR) || !path.toRealPath().startsWith(USR)) {
      return false;
    }
    if (!Files.isSymbolicLink(path)) {
      return true;
    }
    Path next = unalias(path.resolveSibling(Files.readSymbolicLink(path)).normalize());
    return Files.exists(next) && staysInUsr(next);
  }
}
