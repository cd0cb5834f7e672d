package dev.sandwall.firewall.report;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.run.FirewallTest;
import dev.sandwall.firewall.run.TestCase;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.Expectation;
import dev.sandwall.firewall.step.PacketStep;
import dev.sandwall.firewall.step.Step;
import dev.sandwall.firewall.step.StepResult;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One entry of "cases" in NSE's report.
 *
 * @param observed null for a malformed case; empty where the measurement failed
 */
record NseCase(
    int index,
    String name,
    String status,
    boolean oracleError,
    List<String> expected,
    @Nullable List<String> observed,
    List<String> lines) {

  static NseCase of(int index, TestCase test, TestResult result) {
    boolean measured = result.problem() == null;
    List<StepResult> steps = measured ? result.steps() : List.of();
    return new NseCase(
        index,
        NseReporter.name(result, index + 1),
        statusOf(result),
        NseReporter.isOracleError(result),
        measured ? steps.stream().map(StepResult::expected).toList() : expectedVerdicts(test),
        NseReporter.isInvalid(result) ? null : steps.stream().map(NseReporter::observed).toList(),
        NseReporter.lines(result));
  }

  void write(JsonGenerator json) throws IOException {
    json.writeStartObject();
    writeTexts(json, "expected", expected);
    json.writeNullField("experiment");
    json.writeNumberField("index", index);
    writeTexts(json, "lines", lines);
    json.writeStringField("name", name);
    writeTexts(json, "observed", observed);
    json.writeBooleanField("passed", status.equals("passed"));
    json.writeStringField("status", status);
    // Namespaces end with their descriptors, so a case that ran leaves nothing.
    json.writePOJOField("teardown_complete", observed == null ? null : Boolean.TRUE);
    json.writeEndObject();
  }

  private static String statusOf(TestResult result) {
    Problem problem = result.problem();
    if (problem == null) {
      return result.status().label();
    }
    return switch (problem.kind()) {
      case SUITE -> "invalid_case";
      case RULES -> "rules_invalid";
      case SETUP -> "setup_error";
      case ORACLE -> "instrument_error";
      case TIMEOUT -> "timeout";
    };
  }

  private static List<String> expectedVerdicts(TestCase entry) {
    List<Step> steps = entry instanceof FirewallTest test ? test.steps() : List.of();
    return steps.stream()
        .map(step -> step instanceof Step.Placed placed ? placed.step() : step)
        .filter(PacketStep.class::isInstance)
        .flatMap(step -> ((PacketStep) step).expectations().stream())
        .filter(Expectation.HasVerdict.class::isInstance)
        .map(expectation -> ((Expectation.HasVerdict) expectation).verdict().name())
        .toList();
  }

  private static void writeTexts(JsonGenerator json, String field, @Nullable List<String> texts)
      throws IOException {
    json.writeFieldName(field);
    if (texts == null) {
      json.writeNull();
    } else {
      json.writeArray(texts.toArray(String[]::new), 0, texts.size());
    }
  }
}
