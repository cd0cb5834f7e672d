package dev.sandwall.ruby;

import java.util.Objects;

/**
 * Finds the remedy for what bubblewrap, the prelude or the kernel said as a guest failed to start.
 */
final class BootFailure {
  private BootFailure() {}

  static SandboxException explain(String lastWords) {
    String cause =
        lastWords.lines().map(String::strip).findFirst().orElse("it ended without a word");
    return new SandboxException("the jail did not start: " + cause, remedy(cause));
  }

  static SandboxException explain(Exception failure) {
    return failure instanceof SandboxException known
        ? known
        : explain(Objects.requireNonNullElse(failure.getMessage(), failure.toString()));
  }

  private static String remedy(String cause) {
    if (cause.contains("host's root")) {
      return "run as plain root or as an ordinary user, not as root under unshare -r";
    }
    if (cause.contains("Too many open files")) {
      return "raise the limit on descriptors, with ulimit -n or LimitNOFILE";
    }
    if (cause.contains("(ENOSPC)")) {
      return "raise user.max_*_namespaces with sysctl: each guest takes one of every kind";
    }
    if (cause.contains("source path") || cause.contains("execvp")) {
      return "Ruby must be installed where an unprivileged user can read it, such as /usr or /opt";
    }
    if (cause.matches(".*(namespace|uid map|RTM_NEWADDR|not permitted).*")) {
      return "allow unprivileged user namespaces: user.max_user_namespaces above 0, on Ubuntu"
          + " kernel.apparmor_restrict_unprivileged_userns=0, and in a container a seccomp profile"
          + " that permits them";
    }
    return "run `sandwall doctor`, and check that the machine has memory and processes to spare";
  }
}
