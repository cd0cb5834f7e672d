package dev.sandwall.firewall.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.run.Summary;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.Finding;
import dev.sandwall.firewall.step.StepResult;
import dev.sandwall.firewall.traffic.TrackedConnection;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One JSON object for programs, written as results come. Fields may be added within a schema. */
public final class JsonReporter implements Reporter {
  private static final int SCHEMA = 1;

  private final JsonGenerator json;
  private final EvidenceJson fields;

  public JsonReporter(Writer out) throws IOException {
    json = new JsonFactory().createGenerator(out);
    fields = new EvidenceJson(json);
  }

  @Override
  public void start(int tests) throws IOException {
    json.writeStartObject();
    json.writeNumberField("schema", SCHEMA);
    json.writeArrayFieldStart("tests");
  }

  @Override
  public void add(TestResult result) throws IOException {
    json.writeStartObject();
    json.writeStringField("name", result.name());
    fields.location(result.location().withoutColumn());
    json.writeStringField("status", result.status().label());
    json.writeNumberField("duration_ms", result.duration().toMillis());
    problem(result.problem());
    steps(result.steps());
    json.writeArrayFieldStart("conntrack");
    for (TrackedConnection entry : result.conntrack()) {
      json.writeStartObject();
      fields.flow(entry.original());
      json.writeStringField("state", entry.state());
      json.writeNumberField("mark", Integer.toUnsignedLong(entry.mark()));
      json.writeObjectFieldStart("reply");
      fields.flow(entry.reply());
      json.writeEndObject();
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  @Override
  public void finish(Summary summary, Duration elapsed) throws IOException {
    json.writeEndArray();
    json.writeObjectFieldStart("summary");
    json.writeNumberField("passed", summary.passed());
    json.writeNumberField("failed", summary.failed());
    json.writeNumberField("errors", summary.errors());
    json.writeEndObject();
    json.writeEndObject();
    json.writeRaw('\n');
    json.flush();
  }

  private void steps(List<StepResult> steps) throws IOException {
    json.writeArrayFieldStart("steps");
    for (StepResult step : steps) {
      json.writeStartObject();
      step(step);
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private void step(StepResult step) throws IOException {
    json.writeStringField("kind", step.kind());
    json.writeStringField("status", step.status().label());
    fields.location(step.location() == null ? null : step.location().withoutColumn());
    fields.optional("title", step.title());
    json.writeStringField("expected", step.expected().isEmpty() ? null : step.expected());
    json.writeStringField("observed", step.observed().isEmpty() ? null : step.observed());
    fields.rule("decided_by", step.decidedBy());
    json.writeFieldName("mismatches");
    json.writeArray(step.mismatches().toArray(String[]::new), 0, step.mismatches().size());
    json.writeArrayFieldStart("findings");
    for (Finding finding : step.findings()) {
      json.writeStartObject();
      json.writeStringField("subject", finding.subject());
      json.writeNumberField("count", finding.count());
      json.writeStringField("outcome", finding.outcome());
      fields.evidence(finding.evidence());
      json.writeEndObject();
    }
    json.writeEndArray();
    fields.optional("output", step.output());
    problem(step.problem());
    if (!step.steps().isEmpty()) {
      steps(step.steps());
    }
  }

  private void problem(@Nullable Problem problem) throws IOException {
    if (problem != null) {
      json.writeObjectFieldStart("error");
      json.writeStringField("kind", problem.kind().name().toLowerCase(Locale.ROOT));
      fields.location(problem.location());
      json.writeStringField("message", problem.message());
      fields.optional("hint", problem.hint());
      json.writeEndObject();
    }
  }
}
