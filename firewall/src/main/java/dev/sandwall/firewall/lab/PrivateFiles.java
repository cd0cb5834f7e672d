package dev.sandwall.firewall.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.network.Node;
import dev.sandwall.linux.PrivateMounts;
import dev.sandwall.linux.SyscallException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * This machine's files as a lab's host sees them. A network namespace does not hide Unix sockets,
 * so with the real /run the real resolver would answer, and a leak test would pass falsely.
 */
final class PrivateFiles {
  private static final Path RUN = Path.of("/run");

  private PrivateFiles() {}

  /** Runs the work on the node, with an empty /run, the lab's users and the lab's name server. */
  static <T> T call(
      Node node, Map<String, Integer> users, @Nullable Ip nameServer, Supplier<T> work) {
    return PrivateMounts.call(
        mounts ->
            node.namespace()
                .call(
                    () -> {
                      try {
                        arrange(mounts, users, nameServer);
                      } catch (IOException e) {
                        throw new SandwallException(
                            Problem.Kind.SETUP,
                            "cannot make a private /run: " + InputFiles.reason(e),
                            null);
                      }
                      return work.get();
                    }));
  }

  private static void arrange(
      PrivateMounts mounts, Map<String, Integer> users, @Nullable Ip nameServer)
      throws IOException {
    Path resolver = realPath("/etc/resolv.conf");
    mounts.mountNew("tmpfs", RUN);
    replace(
        mounts, resolver, "nameserver " + (nameServer == null ? "127.0.0.1" : nameServer) + "\n");
    if (!users.isEmpty()) {
      var passwd = new StringBuilder();
      var group = new StringBuilder();
      users.forEach(
          (name, id) -> {
            passwd.append("%s:x:%d:%d::/:/bin/sh\n".formatted(name, id, id));
            group.append("%s:x:%d:\n".formatted(name, id));
          });
      prepend(mounts, realPath("/etc/passwd"), passwd);
      prepend(mounts, realPath("/etc/group"), group);
    }
    try {
      mounts.mountNew("sysfs", Path.of("/sys"));
    } catch (SyscallException refusedInAContainer) {
      // Then /sys/class/net lists another namespace's interfaces, which changes no packet.
    }
  }

  private static Path realPath(String file) throws IOException {
    Path path = Path.of(file);
    if (Files.exists(path)) {
      return path.toRealPath();
    }
    return Files.isSymbolicLink(path)
        ? path.resolveSibling(Files.readSymbolicLink(path)).normalize()
        : path;
  }

  private static void prepend(PrivateMounts mounts, Path file, CharSequence lines)
      throws IOException {
    replace(mounts, file, lines + Files.readString(file, ISO_8859_1));
  }

  private static void replace(PrivateMounts mounts, Path file, String content) throws IOException {
    // A link into /run, as systemd makes, now leads into ours.
    boolean inRun = file.startsWith(RUN);
    Path copy = inRun ? file : RUN.resolve("sandwall-" + file.getFileName());
    Files.createDirectories(InputFiles.directoryOf(copy));
    Files.writeString(copy, content, ISO_8859_1);
    Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-r--r--"));
    if (!inRun && Files.exists(file)) {
      mounts.bind(copy, file);
    }
  }
}
