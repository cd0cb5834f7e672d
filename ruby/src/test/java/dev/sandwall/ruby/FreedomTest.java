package dev.sandwall.ruby;

import static dev.sandwall.ruby.Jails.output;
import static dev.sandwall.ruby.Jails.run;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.sandwall.ruby.Jails.Plain;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Ordinary programs give the same stdout, stderr and exit code as under plain Ruby. */
class FreedomTest {
  private static final String STDIN = "3\npear apple\nfig héllo apple\nlast";

  @TempDir Path folder;

  @TestFactory
  Stream<DynamicTest> programsThatSucceed() throws IOException {
    return programs("programs.txt", 30, true);
  }

  @TestFactory
  Stream<DynamicTest> programsThatFail() throws IOException {
    return programs("failures.txt", 15, false);
  }

  @Test
  void filesAsPeopleSaveThem() {
    assertSame("\ufeffputs __ENCODING__\r\np DATA.read\r\n__END__\r\nx\r\n".getBytes(UTF_8), true);
    assertSame("# encoding: iso-8859-1\np 'é'.bytes, __ENCODING__".getBytes(ISO_8859_1), true);
    assertSame(new byte[0], true);
  }

  @Test
  void theWholeStandardLibraryLoads() {
    String code =
        """
        names = RbConfig::CONFIG.values_at("rubylibdir", "rubyarchdir").flat_map do |folder|
          Dir.glob("*.{rb,so}", base: folder).map { |file| File.basename(file, ".*") }
        end
        names = names.uniq.sort - %w[mkmf] + %w[matrix prime rexml/document rake minitest]
        names.each { |name| require name }
        print names.size
        """;
    assertThat(Integer.parseInt(output(run(code)))).isGreaterThan(50);
  }

  @Test
  void aDeadlockIsReportedAndNotWaitedOut() {
    assertThat(run("Queue.new.pop").stderr()).contains("No live threads left. Deadlock? (fatal)");
  }

  @Test
  void theWatchdogComesBackAfterARescuedDeadlock() {
    String code = "begin; Queue.new.pop; rescue Exception; end; a = []; loop { a << Object.new }";
    assertThat(run(code, Jails.PATIENT.withObjects(50_000)).status())
        .isEqualTo(Status.OBJECT_LIMIT);
  }

  @Test
  void aFileThatIsBeingRequiredSeesOnlyTheScriptsFrames() {
    byte[] library = "puts caller, caller_locations.map(&:path).uniq".getBytes(UTF_8);

    Result result = Jails.GUARDED.run(Jails.script("\nrequire './a'").withFile("a.rb", library));

    assertThat(output(result))
        .matches("main.rb:2:in .(Kernel#)?require'\nmain.rb:2:in .<main>'\nmain.rb\n");
  }

  private Stream<DynamicTest> programs(String name, int atLeast, boolean succeed)
      throws IOException {
    try (var file = FreedomTest.class.getResourceAsStream(name)) {
      String[] programs = new String(file.readAllBytes(), UTF_8).split("(?m)^=== ", -1);
      assertThat(programs).hasSizeGreaterThan(atLeast);
      return Arrays.stream(programs)
          .skip(1)
          .map(program -> program.split("\n", 2))
          .map(parts -> dynamicTest(parts[0], () -> assertSame(parts[1].getBytes(UTF_8), succeed)));
    }
  }

  private void assertSame(byte[] code, boolean succeeds) {
    Plain expected = Jails.plain(folder, code, STDIN, "-n", "5", "é");
    Request request =
        Request.of(code)
            .withLimits(Jails.PATIENT)
            .withStdin(STDIN)
            .withArgs(List.of("-n", "5", "é"));

    assertThat(expected.exitCode() == 0).as("%s", expected).isEqualTo(succeeds);
    assertThat(Plain.of(Jails.GUARDED.run(request))).isEqualTo(expected);
  }
}
