package dev.sandwall.firewall.suite;

import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.net.Ip;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.rules.Rules;
import dev.sandwall.firewall.step.ConnectStep;
import dev.sandwall.firewall.step.LinkStep;
import dev.sandwall.firewall.step.LoadStep;
import dev.sandwall.firewall.step.NoLeakStep;
import dev.sandwall.firewall.step.ReuseStep;
import dev.sandwall.firewall.step.RunStep;
import dev.sandwall.firewall.step.Step;
import dev.sandwall.firewall.topology.Interface;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.firewall.traffic.CaptureFilter;
import dev.sandwall.firewall.traffic.Connection;
import dev.sandwall.firewall.traffic.ConnectionReport.Result;
import dev.sandwall.firewall.traffic.Program;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Reads the steps of one test, and checks them against its topology before any runs. */
final class StepReader {
  static final List<String> KINDS =
      List.of("packet", "connect", "reuse", "load", "link", "run", "no_leak");
  static final List<String> CONNECT_KEYS =
      List.of(
          "protocol",
          "src_ip",
          "dst_ip",
          "src_port",
          "dst_port",
          "from",
          "user",
          "group",
          "payload_size",
          "keep",
          "expected_result",
          "expected_arrival",
          "expected_chain",
          "expected_rule");
  static final List<String> REUSE_KEYS = List.of("connection", "expected_result");
  static final List<String> LINK_KEYS = List.of("interface", "state");
  static final List<String> RUN_KEYS =
      List.of("from", "command", "user", "group", "background", "expected_exit", "expected_output");
  static final List<String> NO_LEAK_KEYS =
      List.of("interface", "filter", "replace_default_filter", "during");

  private final Topology topology;
  private final Path directory;
  private final RulesReader rules;
  private final Map<String, StepKind> extraKinds;
  private final Set<String> keptConnections = new HashSet<>();
  private boolean loadsRules;

  StepReader(
      Topology topology, Path directory, RulesReader rules, Map<String, StepKind> extraKinds) {
    this.topology = topology;
    this.directory = directory;
    this.rules = rules;
    this.extraKinds = extraKinds;
  }

  List<Step> packets(Value list) {
    var steps = new ArrayList<Step>();
    for (Value item : list.items()) {
      steps.add(item.here(() -> PacketReader.read(item, topology, true)).at(item.location()));
    }
    return steps;
  }

  List<Step> steps(Value list) {
    var kinds = new ArrayList<>(KINDS);
    kinds.addAll(extraKinds.keySet());
    var steps = new ArrayList<Step>();
    for (Value item : list.items()) {
      List<Fields.Entry> entries = item.fields(kinds).entries();
      if (entries.size() != 1) {
        throw item.error(
            "a step has exactly one of the keys " + String.join(", ", kinds),
            "start each step with \"- \"");
      }
      Fields.Entry entry = entries.getFirst();
      steps.add(entry.key().here(() -> step(entry.name(), entry.value())).at(item.location()));
    }
    return steps;
  }

  /** Whether a step read so far can bring rules of its own. */
  boolean loadsRules() {
    return loadsRules;
  }

  private Step step(String kind, Value value) {
    return switch (kind) {
      case "packet" -> PacketReader.read(value, topology, false);
      case "connect" -> connect(value.fields(CONNECT_KEYS));
      case "reuse" -> reuse(value.fields(REUSE_KEYS));
      case "load" -> load(value);
      case "link" -> link(value.fields(LINK_KEYS));
      case "run" -> run(value);
      case "no_leak" -> noLeak(value.fields(NO_LEAK_KEYS));
      default -> Objects.requireNonNull(extraKinds.get(kind)).read(value, topology, directory);
    };
  }

  private Step connect(Fields fields) {
    Connection standard = Connection.tcp(80);
    var connection =
        new Connection(
            fields.read("from", host -> SharedKeys.host(host, topology)),
            SharedKeys.identity(fields),
            fields.read("protocol", name -> name.as(Protocols::parse), standard.protocol()),
            fields.read("src_ip", address -> address.as(Ip::parse)),
            fields.read("dst_ip", address -> address.as(Ip::parse)),
            fields.read("src_port", port -> port.integer(1, 65535), standard.sourcePort()),
            fields.read("dst_port", port -> port.integer(1, 65535), standard.destinationPort()),
            fields.read(
                "payload_size",
                size -> size.integer(1, Connection.LARGEST_STREAM),
                standard.payloadSize()),
            fields.text("keep"));
    connection.endpoints(topology);
    if (connection.keepAs() != null && !keptConnections.add(connection.keepAs())) {
      throw fields
          .require("keep")
          .error("an earlier step keeps \"" + connection.keepAs() + "\"", "choose another name");
    }
    return new ConnectStep(connection, result(fields), SharedKeys.expectations(fields, topology));
  }

  private Step reuse(Fields fields) {
    Value name = fields.require("connection");
    if (!keptConnections.contains(name.text())) {
      throw name.error(
          "no earlier step keeps \"" + name.text() + "\"",
          "add keep: " + name.text() + " to a connect step");
    }
    return new ReuseStep(name.text(), result(fields));
  }

  private Step load(Value value) {
    List<Rules> loaded = rules.read(value.fields(RulesReader.KEYS));
    if (loaded.isEmpty()) {
      throw value.error("\"rules\" or \"rules_file\" is missing", null);
    }
    loadsRules = true;
    return new LoadStep(loaded);
  }

  private Step link(Fields fields) {
    String state = fields.require("state").choice(List.of("up", "down"), name -> name);
    return new LinkStep(link(fields.require("interface")).name(), state.equals("up"));
  }

  private Step run(Value value) {
    Fields fields = value.fields(RUN_KEYS);
    Value command = fields.require("command");
    var program =
        new Program(
            command.isList()
                ? command.oneOrMore(Value::text)
                : List.of("/bin/sh", "-c", command.text()),
            SharedKeys.sender(value, fields, topology),
            SharedKeys.identity(fields),
            directory,
            fields.read("background", Value::bool, false),
            null);
    loadsRules = true;
    return new RunStep(
        program,
        fields.read(
            "expected_exit", codes -> codes.oneOrMore(code -> code.integer(0, 255)), List.of(0)),
        fields.text("expected_output"));
  }

  private Step noLeak(Fields fields) {
    Interface link = link(fields.require("interface"));
    var filter =
        new CaptureFilter(
            fields.read("filter", Value::text, ""),
            fields.read("replace_default_filter", Value::bool, false));
    Value expression = fields.get("filter");
    if (expression != null) {
      expression.here(() -> SandwallException.explaining(() -> filter.compile(!link.tunnel())));
    }
    return new NoLeakStep(link.name(), filter, steps(fields.require("during")));
  }

  private Interface link(Value name) {
    return name.as(topology::interfaceNamed);
  }

  private static Result result(Fields fields) {
    return fields.require("expected_result").choice(List.of(Result.values()), Result::label);
  }
}
