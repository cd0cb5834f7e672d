package dev.sandwall.ruby;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A second JVM, for what a test cannot do to its own: run as another user, or be killed. */
final class OtherJvm {
  private OtherJvm() {}

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "acceptance" -> {
        long passed = AcceptanceTest.cases().peek(AcceptanceTest::check).toList().size();
        System.out.println(passed + " passed");
      }
      case "once" -> System.out.println(Jails.run("puts :ran").toJson());
      default -> {
        try (var busy = new Jails.Dialogue("trap('TERM') {}; puts :up; loop { sleep }")) {
          String first = busy.hear();
          Jails.GUARDED.awaitReady();
          System.out.println(first);
          busy.run.await();
        }
      }
    }
  }

  /** Root outside any user namespace. */
  static boolean isHostsRoot() {
    try {
      return Files.getAttribute(Path.of("/proc/self"), "unix:uid").equals(0)
          && Files.readString(Path.of("/proc/self/uid_map")).contains("4294967295");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts one behind a wrapper command, on a copy of the class path that any user can read. */
  static Process start(Path folder, List<String> wrapper, String task) throws IOException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    var classPath = new ArrayList<String>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (!entry.isEmpty() && !entry.matches(".*/(jqwik|byte-buddy)[^/]*\\.jar")) {
        classPath.add(copy(Path.of(entry), folder.resolve(classPath.size() + ".jar")));
      }
    }
    var command = new ArrayList<>(wrapper);
    command.addAll(
        List.of(
            System.getProperty("java.home") + "/bin/java",
            "--enable-native-access=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-Dsandwall.ruby=" + Jails.RUBY,
            "-cp",
            String.join(File.pathSeparator, classPath),
            OtherJvm.class.getName(),
            task));
    return new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
  }

  private static String copy(Path source, Path target) throws IOException {
    try (Stream<Path> files = Files.walk(source)) {
      for (Path file : files.toList()) {
        Path copy = Files.copy(file, target.resolve(source.relativize(file).toString()));
        Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rwxr-xr-x"));
      }
    }
    return target.toString();
  }
}
