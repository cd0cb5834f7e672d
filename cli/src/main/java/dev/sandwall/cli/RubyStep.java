package dev.sandwall.cli;

import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.lab.Lab;
import dev.sandwall.firewall.step.Expectation;
import dev.sandwall.firewall.step.Finding;
import dev.sandwall.firewall.step.Step;
import dev.sandwall.firewall.step.StepResult;
import dev.sandwall.firewall.suite.Fields;
import dev.sandwall.firewall.suite.SharedKeys;
import dev.sandwall.firewall.suite.Value;
import dev.sandwall.firewall.topology.Topology;
import dev.sandwall.ruby.Limits;
import dev.sandwall.ruby.OutputListener;
import dev.sandwall.ruby.Request;
import dev.sandwall.ruby.Result;
import dev.sandwall.ruby.Run;
import dev.sandwall.ruby.Sandbox;
import dev.sandwall.ruby.SandboxException;
import dev.sandwall.ruby.Status;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A suite's {@code ruby} step: untrusted Ruby, jailed, on the network of a lab's host.
 *
 * @param expectedOutput text that stdout or stderr must hold
 */
record RubyStep(String host, Request script, Status expectedStatus, @Nullable String expectedOutput)
    implements Step {
  private static final List<String> KEYS =
      List.of("from", "code", "file", "limits", "expected_status", "expected_output");
  // A script that did not run to an end of its own has shown nothing.
  private static final List<Status> OUTCOMES =
      Arrays.stream(Status.values())
          .filter(status -> status != Status.SANDBOX_FAILURE && status != Status.CANCELLED)
          .toList();

  // It has no pool, so between runs it holds no process and needs no closing.
  private static @Nullable Sandbox shared;

  static Step read(Value value, Topology topology, Path directory) {
    Fields fields = value.fields(KEYS);
    return new RubyStep(
        SharedKeys.sender(value, fields, topology),
        script(value, fields, directory)
            .withLimits(fields.read("limits", RubyStep::limits, Limits.DEFAULT)),
        fields.read("expected_status", name -> name.choice(OUTCOMES, Status::label), Status.OK),
        fields.text("expected_output"));
  }

  @Override
  public String kind() {
    return "ruby";
  }

  @Override
  public StepResult run(Lab lab) {
    Sandbox sandbox = sandbox();
    var started = new CompletableFuture<Run>();
    try {
      var drops = new ArrayList<Finding>();
      Result result =
          lab.inside(
              host,
              () -> runHere(sandbox, started),
              drop -> drops.add(new Finding(drop.packet(), 1, "dropped", drop)));
      return judge(result, drops);
    } finally {
      // The test's timeout may come before the script's end, or even before its start.
      var _ = started.thenAccept(Run::cancel);
    }
  }

  private Result runHere(Sandbox sandbox, CompletableFuture<Run> started) {
    Run run = sandbox.start(script, OutputListener.NONE);
    started.complete(run);
    run.endInput();
    return run.await();
  }

  private StepResult judge(Result result, List<Finding> drops) {
    if (!OUTCOMES.contains(result.status())) {
      throw new SandwallException(Problem.Kind.SETUP, String.valueOf(result.message()), null);
    }
    String expected = expectedStatus.label();
    String observed = result.status().label();
    String output = result.stdout() + result.stderr();
    var mismatches = new ArrayList<String>();
    if (result.status() != expectedStatus) {
      String why = result.message() == null ? "" : ": " + result.message();
      mismatches.add(Expectation.differs(expected, observed + why));
    }
    if (expectedOutput != null && !output.contains(expectedOutput)) {
      mismatches.add(Expectation.differs("output with \"" + expectedOutput + "\"", "none such"));
    }
    return StepResult.of(kind(), script.name() + " on " + host, expected, observed)
        .judged(mismatches, drops)
        .withOutput(output);
  }

  private static Request script(Value step, Fields fields, Path directory) {
    fields.notBoth("code", "file", "keep one of them");
    Value code = fields.get("code");
    Value file = fields.get("file");
    if (code != null) {
      return code.as(text -> asInput(() -> Request.of(text)));
    }
    if (file == null) {
      throw step.error("\"code\" or \"file\" is missing", null);
    }
    return file.as(
        name -> {
          byte[] content = InputFiles.read(InputFiles.resolve(directory, name));
          return asInput(() -> RubyScriptFile.named(Request.of(content), Path.of(name)));
        });
  }

  private static Limits limits(Value mapping) {
    Limits limits = Limits.DEFAULT;
    for (Fields.Entry entry : mapping.fields(Limits.NAMES).entries()) {
      Limits soFar = limits;
      limits = entry.value().as(text -> asInput(() -> soFar.with(entry.name(), text)));
    }
    return limits;
  }

  private static <T> T asInput(Supplier<T> reader) {
    try {
      return reader.get();
    } catch (IllegalArgumentException e) {
      throw SandwallException.badInput(String.valueOf(e.getMessage()));
    }
  }

  private static synchronized Sandbox sandbox() {
    if (shared == null) {
      shared = open(Sandbox.builder());
    }
    return shared;
  }

  static Sandbox open(Sandbox.Builder builder) {
    try {
      return builder.shareCallersNetwork().build();
    } catch (SandboxException e) {
      throw new SandwallException(Problem.Kind.SETUP, e.problem(), e.remedy());
    }
  }
}
