package dev.sandwall.firewall;

import dev.sandwall.firewall.Problem.Kind;
import dev.sandwall.linux.Descriptor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A program of the system that Sandwall runs itself, often as root, so never one from PATH. */
public enum SystemProgram {
  IPTABLES_RESTORE("iptables-nft-restore", "iptables"),
  IP6TABLES_RESTORE("ip6tables-nft-restore", "iptables"),
  IPSET("ipset", "ipset"),
  UNSHARE("unshare", "util-linux"),
  NSENTER("nsenter", "util-linux"),
  SETPRIV("setpriv", "util-linux"),
  ENV("env", "coreutils"),
  CAT("cat", "coreutils");

  private static final List<String> DIRECTORIES =
      List.of("/usr/sbin", "/usr/bin", "/sbin", "/bin", "/usr/local/sbin", "/usr/local/bin");

  /** A start takes ten, and other tests open theirs meanwhile. */
  private static final int SPARE_DESCRIPTORS = 32;

  private final String fileName;
  private final String packageName;

  SystemProgram(String fileName, String packageName) {
    this.fileName = fileName;
    this.packageName = packageName;
  }

  public String path() {
    for (String directory : DIRECTORIES) {
      Path path = Path.of(directory, fileName);
      if (Files.isExecutable(path)) {
        return path.toString();
      }
    }
    throw new SandwallException(
        Kind.SETUP, fileName + " is not installed", "install the " + packageName + " package");
  }

  /** Starts a process in the calling thread's namespaces. */
  public static Process start(ProcessBuilder builder) {
    // When the JDK cannot make its last pipe, it closes two descriptors that are not its own.
    Descriptor.requireSpare(SPARE_DESCRIPTORS);
    try {
      return builder.start();
    } catch (IOException e) {
      String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("").strip();
      throw new SandwallException(Kind.SETUP, reason, "raise \"ulimit -u\", or lower --jobs");
    }
  }
}
