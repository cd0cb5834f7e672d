package dev.sandwall.firewall.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.sandwall.firewall.run.FirewallTest;
import dev.sandwall.firewall.topology.Preset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** An editor must flag what the parser refuses, and nothing that it reads. */
class SuiteSchemaTest {
  private static final Path ROOT = Path.of(System.getProperty("sandwall.root"));
  private static final ObjectMapper JSON = new ObjectMapper();
  private static JsonNode document;
  private static Schema schema;

  @TempDir Path folder;

  @BeforeAll
  static void readSchema() throws IOException {
    document = JSON.readTree(SuiteReader.schema());
    schema = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(document);
  }

  static Stream<Arguments> mappings() {
    return Stream.of(
        arguments("", both(SuiteFile.KEYS, List.of("$schema"))),
        arguments("test", SuiteFile.TEST_KEYS),
        arguments("step", both(StepReader.KINDS, List.of("ruby"))),
        arguments("packet", PacketReader.KEYS),
        arguments("connect", StepReader.CONNECT_KEYS),
        arguments("reuse", StepReader.REUSE_KEYS),
        arguments("load", RulesReader.KEYS),
        arguments("link", StepReader.LINK_KEYS),
        arguments("run", StepReader.RUN_KEYS),
        arguments("no_leak", StepReader.NO_LEAK_KEYS),
        arguments("arrival", SharedKeys.ARRIVAL_KEYS),
        arguments("inline_rules/anyOf/1", RulesReader.INLINE_KEYS),
        arguments("rules_file/anyOf/1", RulesReader.FILE_KEYS),
        arguments("topology", TopologyReader.KEYS),
        arguments("interface", TopologyReader.INTERFACE_KEYS),
        arguments("host", TopologyReader.HOST_KEYS),
        arguments("route", TopologyReader.ROUTE_KEYS),
        arguments("network", both(Preset.SIMPLE.networkKeys(), Preset.GATEWAY.networkKeys())));
  }

  @ParameterizedTest(name = "[{index}] {0}")
  @MethodSource("mappings")
  void hasTheParsersKeysAndDescribesEach(String definition, List<String> keys) {
    JsonNode mapping = definition.isEmpty() ? document : document.at("/definitions/" + definition);

    assertThat(mapping.get("properties").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrderElementsOf(keys);
    assertThat(mapping.get("additionalProperties").toString()).isEqualTo("false");
    for (JsonNode key : mapping.get("properties")) {
      JsonNode described =
          key.has("$ref") ? document.at(key.get("$ref").asText().substring(1)) : key;
      assertThat(described.path("description").asText()).as("%s", key).endsWith(".");
    }
  }

  @Test
  void acceptsTheExamplesAndTheAcceptanceSuites() throws IOException {
    List<Path> suites;
    try (Stream<Path> examples = Files.walk(ROOT.resolve("examples"))) {
      suites = examples.filter(file -> file.toString().endsWith(".yaml")).toList();
    }
    Path own = ROOT.resolve("firewall/src/test/resources/suites");

    assertThat(suites).hasSizeGreaterThan(4);
    for (Path suite :
        both(suites, List.of(own.resolve("scenarios.yaml"), own.resolve("verdicts.yaml")))) {
      assertThat(schema.validate(parse(Files.readString(suite)))).as("%s", suite).isEmpty();
    }
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | packets: [{dst_port: '80', expected_verdict: drop}]
          true  | packets: [{dst_port: null, tcp_flags: []}], topology: Gateway, network: null
          true  | packets: [{dst_port: [22, 80-90], except_ports: [], dont_fragment: yes}]
          true  | packets: [{protocol: [udp, 47], dscp: 0x2e}], users: {tor: 107}
          true  | packets: [{expected_reply: TCP_RESET}], network: {host_v4: 10.0.0.9/24}
          true  | steps: [{run: {command: [sleep, 1], expected_exit: [0, 1]}}]
          true  | steps: [{load: {rules: [{text: '*filter', format: iptables}]}}]
          false | packets: [{expect_verdict: DROP}]
          false | packets: [{expected_verdict: DORP}]
          false | packets: [{dst_port: 65536}]
          false | packets: [{dst_port: 0}]
          false | packets: [{dst_port: ssh}]
          false | packets: [{dst_ip: 10.0.0.2/24}]
          false | packets: [{ttl: 256}]
          false | packets: [{count: 2, expected_accepted: 1, expected_verdict: DROP}]
          false | packets: [{expected_arrival: {port: 80}}]
          false | packets: []
          false | name: no steps
          false | packets: [{}], steps: [{packet: {expected_verdict: DROP}}]
          false | packets: [{}], topology: router
          false | packets: [{}], topology: {hosts: {}}
          false | packets: [{}], network: {host_v4: 10.0.0.9}
          false | steps: [{packet: {dst_port: 22}}]
          false | steps: [{connect: {dst_port: 22}}]
          false | steps: [{conect: {expected_result: blocked}}]
          false | steps: [{run: {command: id}, link: {interface: veth-nse, state: up}}]
          false | steps: [{link: {interface: veth-nse, state: sideways}}]
          false | steps: [{load: {}}]
          false | steps: [{no_leak: {interface: veth-nse, during: [{run: {}}]}}]
          """)
  void agreesWithTheParser(boolean valid, String test) throws IOException {
    String suite = "rules: flush ruleset\ntests: [{" + test + "}]";
    Path file = Files.writeString(folder.resolve("suite.yaml"), suite);

    assertThat(SuiteReader.DEFAULT.read(file).getFirst() instanceof FirewallTest).isEqualTo(valid);
    assertThat(schema.validate(parse(suite)).isEmpty()).isEqualTo(valid);
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | from: client, code: puts 1, expected_status: ok, expected_output: 1
          true  | file: probe.rb, expected_status: time_limit
          true  | code: puts 1, limits: {time: 1s, threads: 2}
          false | code: puts 1, limits: {tiem: 1s}
          false | code: puts 1, file: probe.rb
          false | from: client
          false | code: puts 1, expected_exit: 0
          """)
  void knowsTheRubyStep(boolean valid, String step) {
    JsonNode suite = parse("rules: flush ruleset\ntests: [{steps: [{ruby: {" + step + "}}]}]");

    assertThat(schema.validate(suite).isEmpty()).isEqualTo(valid);
  }

  private static JsonNode parse(String yaml) {
    var settings =
        LoadSettings.builder().setSchema(new CoreSchema()).setMaxAliasesForCollections(1000);
    return JSON.valueToTree(new Load(settings.build()).loadFromString(yaml));
  }

  private static <T> List<T> both(Collection<T> one, Collection<T> other) {
    return Stream.concat(one.stream(), other.stream()).distinct().toList();
  }
}
