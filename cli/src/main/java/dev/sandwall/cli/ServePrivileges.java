package dev.sandwall.cli;

import dev.sandwall.linux.SyscallException;
import dev.sandwall.linux.account.Account;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;

/** Keeps the server from serving as root. */
final class ServePrivileges {
  private ServePrivileges() {}

  /**
   * The step that makes a root process this user, to run once the port is bound. For any other
   * process it does nothing.
   *
   * @throws IllegalArgumentException if the user is unknown, or is root
   */
  static Runnable leavingRoot(String user) {
    if (!Account.processIsRoot()) {
      return () -> {};
    }
    Account account =
        Account.named(user)
            .orElseThrow(() -> new IllegalArgumentException("--user: there is no user " + user));
    if (account.uid() == 0 || account.gid() == 0) {
      throw new IllegalArgumentException(
          "--user: the playground never serves as root or in its group; name another user");
    }
    return () -> leave(account::become, user, Path.of(System.getProperty("java.home")));
  }

  static void leave(Runnable become, String user, Path javaHome) {
    holdJarsOpen();
    try {
      become.run();
    } catch (SyscallException e) {
      throw new IllegalStateException(
          "cannot become %s (%s), and will not serve as root; start as an ordinary user"
              .formatted(user, e.getMessage()),
          e);
    }
    // The JVM loads parts of itself as it goes.
    if (!Files.isReadable(javaHome.resolve("lib/modules"))) {
      throw new IllegalStateException(
          "%s cannot read the JDK in %s; install one for all users and set JAVA_HOME"
              .formatted(user, javaHome));
    }
  }

  /**
   * The jars may lie where only root can look, as under /root. Listing a resource makes the class
   * loader open each jar, reading it makes the cache of jar URLs do so, and both keep them open.
   */
  private static void holdJarsOpen() {
    try {
      for (URL manifest :
          Collections.list(ClassLoader.getSystemResources("META-INF/MANIFEST.MF"))) {
        manifest.openStream().close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
