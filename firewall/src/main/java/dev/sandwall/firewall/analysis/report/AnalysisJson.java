package dev.sandwall.firewall.analysis.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.sandwall.firewall.analysis.Difference;
import dev.sandwall.firewall.analysis.FirewallMap;
import dev.sandwall.firewall.analysis.Story;
import dev.sandwall.firewall.analysis.Traffic;
import dev.sandwall.firewall.analysis.model.Unvaried;
import dev.sandwall.firewall.analysis.probe.Reach;
import dev.sandwall.firewall.analysis.probe.Response;
import dev.sandwall.firewall.analysis.probe.Sample;
import dev.sandwall.firewall.analysis.site.Site;
import dev.sandwall.firewall.analysis.space.Field;
import dev.sandwall.firewall.report.EvidenceJson;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.traffic.Observation;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The answers of explain, map and diff, each as one JSON object. */
public final class AnalysisJson {
  private static final int SCHEMA = 1;

  private final JsonGenerator json;
  private final EvidenceJson evidence;

  public AnalysisJson(Writer out) throws IOException {
    json = new JsonFactory().createGenerator(out);
    evidence = new EvidenceJson(json);
  }

  public void write(Story story) throws IOException {
    begin(story.site());
    observation(story.packet());
    later("answer", story.answer());
    later("sequel", story.sequel());
    response(story.error());
    end();
  }

  public void write(FirewallMap map, Replay replay) throws IOException {
    begin(map.site());
    json.writeArrayFieldStart("open");
    for (FirewallMap.Opening opening : map.openings()) {
      json.writeStartObject();
      traffic(opening.traffic());
      evidence.optional("translation", opening.translation());
      evidence.rule("rule", opening.witness().rule());
      witness("witness", opening.witness(), replay);
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeArrayFieldStart("warnings");
    for (FirewallMap.Warning warning : map.warnings()) {
      json.writeStartObject();
      json.writeStringField("kind", warning.kind());
      json.writeStringField("message", warning.message());
      witness("witness", warning.witness(), replay);
      json.writeEndObject();
    }
    json.writeEndArray();
    reach(map.reach());
    end();
  }

  public void write(Difference difference, Replay old, Replay fresh) throws IOException {
    begin(difference.site());
    json.writeArrayFieldStart("changes");
    for (Difference.Change change : difference.changes()) {
      json.writeStartObject();
      json.writeStringField("change", change.kind().name().toLowerCase(Locale.ROOT));
      traffic(change.traffic());
      witness("old", change.before(), old);
      witness("new", change.after(), fresh);
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeBooleanField("more_changes", difference.cut());
    json.writeBooleanField("undecided", difference.isUndecided());
    json.writeArrayFieldStart("untested");
    for (Difference.Untested one : difference.untested()) {
      json.writeStartObject();
      json.writeStringField("side", one.isNew() ? "new" : "old");
      evidence.rule("rule", one.rule());
      json.writeStringField("reason", Wording.reason(one));
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeNumberField("probes", difference.probes());
    json.writeObjectFieldStart("old");
    reach(difference.before());
    json.writeEndObject();
    json.writeObjectFieldStart("new");
    reach(difference.after());
    json.writeEndObject();
    end();
  }

  private void begin(Site site) throws IOException {
    json.writeStartObject();
    json.writeNumberField("schema", SCHEMA);
    strings("assumed", site.assumptions());
  }

  private void end() throws IOException {
    json.writeEndObject();
    json.writeRaw('\n');
    json.flush();
  }

  private void traffic(Traffic traffic) throws IOException {
    json.writeStringField("family", traffic.v6() ? "ipv6" : "ipv4");
    strings("from", traffic.senders());
    json.writeStringField("to", traffic.to());
    var cut = new ArrayList<String>();
    for (Map.Entry<Field, Traffic.Values> field : traffic.fields().entrySet()) {
      String key = (field.getValue().except() ? "except_" : "") + field.getKey().key();
      strings(key, field.getValue().items());
      if (field.getValue().cut()) {
        cut.add(key);
      }
    }
    strings("shortened", cut);
    json.writeBooleanField("partial", traffic.partial());
  }

  private void witness(String field, Sample sent, Replay replay) throws IOException {
    witness(field, new Difference.Outcome(sent, sent, null), replay);
  }

  private void witness(String field, Difference.Outcome outcome, Replay replay) throws IOException {
    json.writeObjectFieldStart(field);
    json.writeStringField("command", replay.command(outcome.witness().packet()));
    observation(outcome.shown().seen());
    response(outcome.response());
    json.writeEndObject();
  }

  private void later(String field, @Nullable Observation seen) throws IOException {
    if (seen != null) {
      json.writeObjectFieldStart(field);
      observation(seen);
      json.writeEndObject();
    }
  }

  private void response(@Nullable Response response) throws IOException {
    if (response != null) {
      json.writeObjectFieldStart("response");
      json.writeStringField("told", response.outcome());
      evidence.evidence(response);
      json.writeEndObject();
    }
  }

  private void observation(Observation seen) throws IOException {
    json.writeStringField("verdict", seen.verdict().name());
    json.writeStringField("from", seen.sender());
    evidence.flow(seen.flow());
    evidence.evidence(seen);
  }

  private void reach(Reach reach) throws IOException {
    json.writeNumberField("probes", reach.probes());
    json.writeArrayFieldStart("unvaried");
    for (Map.Entry<Rule, Unvaried> rule : reach.unvaried().entrySet()) {
      json.writeStartObject();
      evidence.rule("rule", rule.getKey());
      json.writeStringField("reason", rule.getValue().words());
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeArrayFieldStart("unreached");
    for (Rule rule : reach.unreached()) {
      json.writeStartObject();
      evidence.rule("rule", rule);
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeObjectFieldStart("unobserved");
    for (Map.Entry<String, Integer> reason : reach.unobserved().entrySet()) {
      json.writeNumberField(reason.getKey(), reason.getValue());
    }
    json.writeEndObject();
  }

  private void strings(String field, List<String> values) throws IOException {
    json.writeFieldName(field);
    json.writeArray(values.toArray(String[]::new), 0, values.size());
  }
}
