package dev.sandwall.firewall.suite;

import static dev.sandwall.firewall.Fixtures.write;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sandwall.firewall.Fixtures;
import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.report.Explanation;
import dev.sandwall.firewall.run.FirewallTest;
import dev.sandwall.firewall.run.TestCase;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.Status;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each limit that the suite reference states: what is at it works, and one more is refused. */
class SuiteLimitsTest {
  private static final String TESTS = "tests: [{rules: table t, packets: [{}]}]\n";

  @TempDir Path folder;

  @Test
  void theSizeOfASuite() {
    runsUpTo(InputFiles.LIMIT, "limit of 32 MiB", bytes -> padded(TESTS, bytes));
  }

  @Test
  void theSizeOfRulesWithTheirIncludes() {
    String root = "include \"a.nft\"\ninclude \"b.nft\"\n";
    write(folder.resolve("root.nft"), root);
    write(folder.resolve("a.nft"), padded("table t\n", InputFiles.LIMIT / 2));
    runsUpTo(
        InputFiles.LIMIT,
        "32 MiB",
        bytes -> {
          write(folder.resolve("b.nft"), padded("", bytes - InputFiles.LIMIT / 2 - root.length()));
          return "tests: [{rules_file: root.nft, packets: [{}]}]";
        });
  }

  @Test
  void theSizeOfASuiteWithItsAliasesWrittenOut() {
    // With the anchor itself, 255 MiB and a little.
    runsUpTo(
        254,
        "256 MiB of text",
        aliases ->
            "x-a: &a " + "a".repeat(1 << 20) + "\nx-b: [" + "*a, ".repeat(aliases) + "]\n" + TESTS);
  }

  @Test
  void theNestingOfValues() {
    // The suite's own mapping is the first level.
    runsUpTo(
        64,
        "nest deeper than 64",
        depth -> "x-a: " + "[".repeat(depth - 1) + "a" + "]".repeat(depth - 1) + "\n" + TESTS);
  }

  @Test
  void theNestingOfNftBlocks() {
    // A table and a chain are two.
    runsUpTo(
        3,
        "nest deeper than 3",
        depth ->
            "tests: [{packets: [{}], rules: 'table t { chain c { %s accept %s; }; }'}]"
                .formatted("jump { ".repeat(depth - 2), "; }".repeat(depth - 2)));
  }

  @Test
  void theDepthOfIncludes() {
    runsUpTo(
        16,
        "nest deeper than 16",
        depth -> {
          for (int i = 0; i <= depth; i++) {
            write(
                folder.resolve(i + ".nft"),
                i == depth ? "table t" : "include \"" + (i + 1) + ".nft\"");
          }
          return "tests: [{rules_file: 0.nft, packets: [{}]}]";
        });
  }

  @Test
  void theNumberOfIncludes() {
    write(folder.resolve("a.nft"), "# nothing");
    runsUpTo(
        10_000,
        "more than 10000 files",
        files -> {
          write(folder.resolve("root.nft"), "table t\n" + "include \"a.nft\"\n".repeat(files));
          return "tests: [{rules_file: root.nft, packets: [{}]}]";
        });
  }

  @Test
  void interfaces() {
    runsUpTo(
        200,
        "1 to 200 interfaces",
        count ->
            inTopology(
                "interfaces: {%s}, hosts: {h0: {interface: e199, addresses: 10.199.0.2/24}}"
                    .formatted(
                        each(count, i -> "e%d: {addresses: 10.%d.0.1/24}".formatted(i, i)))));
  }

  @Test
  void hosts() {
    runsUpTo(
        200,
        "at most 200 hosts",
        count ->
            inTopology(
                "interfaces: {lan: {addresses: 10.0.0.254/24}}, hosts: {%s}"
                    .formatted(
                        each(
                            count,
                            i ->
                                "h%d: {interface: lan, addresses: 10.0.0.%d/24}"
                                    .formatted(i, 201 - i)))));
  }

  @Test
  void routes() {
    String lan =
        "interfaces: {lan: {addresses: 10.0.0.1/24}}, hosts: {h0: {interface: lan, addresses: 10.0.0.2/24}}";
    runsUpTo(
        10_000,
        "at most 10000 routes",
        count ->
            inTopology(
                lan
                    + ", routes: [%s]"
                        .formatted(
                            each(
                                count,
                                i ->
                                    "{to: 11.0.%d.%d, via: 10.0.0.2}"
                                        .formatted(i / 256, i % 256)))));
  }

  @Test
  void thePayloadOfAConnection() {
    runsUpTo(
        16 << 20,
        "from 1 to 16777216",
        bytes ->
            "tests: [{rules: table t, steps: [{connect: {payload_size: %d, expected_result: connected}}]}]"
                .formatted(bytes));
  }

  // Only read, since sending them takes most of a minute.
  @Test
  void thePacketsOfAStep() {
    assertThat(read("src_port: 1-1000, dst_port: 1-2000")).isInstanceOf(FirewallTest.class);
    assertThat(read("src_port: 1-1000, dst_port: 1-2001").toString())
        .contains("at most 2,000,000 packets");
    IntFunction<String> addresses =
        count -> "[" + each(count, i -> "11.0.%d.%d".formatted(i / 256, i % 256)) + "]";
    String sources = "src_ip: " + addresses.apply(400) + ", dst_ip: ";
    assertThat(read(sources + addresses.apply(500))).isInstanceOf(FirewallTest.class);
    assertThat(read(sources + addresses.apply(501)).toString()).contains("200000 combinations");
  }

  @Test
  void conntrackEntries() {
    String suite =
        """
        rules: "table t { chain c { type filter hook forward priority 0; ct state new counter; }; }"
        topology: gateway
        tests: [{packets: [{dst_port: 1-9999}]}, {packets: [{dst_port: 1-10001}]}]
        """;
    assertThat(Fixtures.run(folder, suite))
        .map(result -> result.conntrack().size())
        .containsExactly(9_999, 10_000);
  }

  @Test
  void theLengthOfAFilter() {
    runsUpTo(
        2000,
        "at most 2000 characters",
        length ->
            "tests: [{rules: table t, steps: [{no_leak: {interface: veth-nse, filter: 'port %s53', during: [{packet: {expected_verdict: ACCEPT}}]}}]}]"
                .formatted(" ".repeat(length - 7)));
  }

  @Test
  void theValuesOfASuiteWithItsAliasesWrittenOut() {
    // Lists of 1,000 values each, and a few more around them.
    runsUpTo(
        1998,
        "more than 2,000,000 values",
        aliases ->
            "x-a: &a [" + "0, ".repeat(999) + "]\nx-b: [" + "*a, ".repeat(aliases) + "]\n" + TESTS);
  }

  private void runsUpTo(int limit, String refusal, IntFunction<String> suite) {
    TestResult at = Fixtures.run(folder, suite.apply(limit)).getFirst();
    assertThat(at.status()).as(Explanation.of(at)).isEqualTo(Status.PASSED);
    TestResult past = Fixtures.run(folder, suite.apply(limit + 1)).getFirst();
    assertThat(past.problem()).asString().contains(refusal);
    assertThat(past.problem().kind().isInput()).isTrue();
  }

  private TestCase read(String packet) {
    Path suite = write(folder.resolve("suite.yaml"), TESTS.replace("{}", "{" + packet + "}"));
    return SuiteReader.DEFAULT.readAll(List.of(suite)).getFirst();
  }

  private static String inTopology(String topology) {
    return "tests: [{rules: table t, topology: {%s}, steps: [{connect: {from: h0, expected_result: connected}}]}]"
        .formatted(topology);
  }

  private static String each(int count, IntFunction<String> item) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(", "));
  }

  /** The text, and comments up to this size. */
  private static String padded(String text, int bytes) {
    return (text + ("#".repeat(1023) + "\n").repeat(bytes / 1024 + 1)).substring(0, bytes);
  }
}
