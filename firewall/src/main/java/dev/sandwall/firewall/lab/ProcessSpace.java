package dev.sandwall.firewall.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.SystemProgram;
import dev.sandwall.firewall.traffic.Program;
import dev.sandwall.linux.FileIdentity;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * The PID namespace in which one host's programs run. Its first process only reads a pipe from us.
 * When we close that, or die, the kernel kills every process inside, however it has detached.
 */
final class ProcessSpace implements AutoCloseable {
  private final Process holder;

  /** Starts it in the calling thread's network and mount namespaces. */
  ProcessSpace() {
    var command =
        List.of(
            SystemProgram.UNSHARE.path(),
            "--pid",
            "--mount-proc",
            "--kill-child",
            // Ignoring SIGCHLD makes the kernel reap the orphans that come to it.
            SystemProgram.ENV.path(),
            "--ignore-signal=CHLD",
            SystemProgram.CAT.path());
    holder = SystemProgram.start(new ProcessBuilder(command).redirectErrorStream(true));
    String failure = handshake();
    if (!failure.isEmpty()) {
      close();
      throw new SandwallException(
          Problem.Kind.SETUP,
          "cannot make a PID namespace: " + failure,
          "a container must not hide parts of /proc: start it with --privileged");
    }
  }

  /** A process that enters the namespaces, takes the identity and becomes the program. */
  ProcessBuilder builder(Program program, FileIdentity owner) {
    String namespaces = "/proc/" + holder.pid() + "/ns/";
    var command =
        new ArrayList<>(
            List.of(
                SystemProgram.NSENTER.path(),
                "--net=" + namespaces + "net",
                "--mount=" + namespaces + "mnt",
                "--pid=" + namespaces + "pid_for_children",
                SystemProgram.ENV.path(),
                "--chdir=" + program.directory().toAbsolutePath(),
                SystemProgram.SETPRIV.path()));
    if (!owner.equals(FileIdentity.ROOT)) {
      command.add("--reuid=" + Integer.toUnsignedString(owner.uid()));
      command.add("--regid=" + Integer.toUnsignedString(owner.gid()));
      command.add("--clear-groups");
    }
    command.add("--");
    command.addAll(program.command());
    var builder = new ProcessBuilder(command);
    // A proxy of this machine's would send the program's traffic somewhere that it never named.
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.toLowerCase(Locale.ROOT).endsWith("_proxy"));
    builder
        .environment()
        .merge("PATH", "/usr/sbin:/usr/bin:/sbin:/bin", (own, more) -> own + ":" + more);
    return builder;
  }

  /** Whether a program has left children behind. */
  boolean hasOrphans() {
    return holder.descendants().count() > 1;
  }

  /** Returns once every process inside is dead. */
  @Override
  public void close() {
    try {
      holder.getOutputStream().close();
      holder.getInputStream().close();
    } catch (IOException alreadyGone) {
      holder.destroyForcibly();
    }
    holder.onExit().join();
  }

  /** Empty once the first process echoes a byte; otherwise what was printed instead. */
  private String handshake() {
    try {
      holder.getOutputStream().write('\n');
      holder.getOutputStream().flush();
    } catch (IOException alreadyGone) {
      // What it printed tells why.
    }
    try {
      int first = holder.getInputStream().read();
      return first == '\n'
          ? ""
          : ((char) first + new String(holder.getInputStream().readAllBytes(), UTF_8)).strip();
    } catch (IOException e) {
      return String.valueOf(e.getMessage());
    }
  }
}
