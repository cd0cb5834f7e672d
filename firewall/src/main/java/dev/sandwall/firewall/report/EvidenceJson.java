package dev.sandwall.firewall.report;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.sandwall.firewall.Location;
import dev.sandwall.firewall.net.Flow;
import dev.sandwall.firewall.net.Protocols;
import dev.sandwall.firewall.oracle.TraceEvent;
import dev.sandwall.firewall.rules.Rule;
import dev.sandwall.firewall.traffic.Arrival;
import dev.sandwall.firewall.traffic.Evidence;
import dev.sandwall.firewall.traffic.Observation;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Writes rules, flows and paths as fields of the JSON object that is open. */
public record EvidenceJson(JsonGenerator json) {

  public void evidence(Evidence evidence) throws IOException {
    rule("decided_by", evidence.decidedBy());
    optional("cause", evidence.cause());
    if (evidence instanceof Observation packet && packet.reply() != null) {
      json.writeStringField("reply", packet.reply().label());
    }
    Arrival arrival = evidence.arrival();
    if (arrival != null) {
      json.writeObjectFieldStart("arrival");
      json.writeStringField("host", arrival.host());
      flow(arrival.flow());
      json.writeEndObject();
    }
    json.writeArrayFieldStart("path");
    for (TraceEvent event : evidence.path()) {
      json.writeStartObject();
      event(event);
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  public void rule(String field, @Nullable Rule rule) throws IOException {
    if (rule == null) {
      json.writeNullField(field);
      return;
    }
    json.writeObjectFieldStart(field);
    json.writeStringField("family", rule.family());
    json.writeStringField("table", rule.table());
    json.writeStringField("chain", rule.chain());
    location(rule.location());
    json.writeStringField("text", rule.text());
    json.writeEndObject();
  }

  /** Each part that is known. */
  public void location(@Nullable Location location) throws IOException {
    if (location != null) {
      json.writeStringField("file", location.file());
      if (location.line() > 0) {
        json.writeNumberField("line", location.line());
      }
      if (location.column() > 0) {
        json.writeNumberField("column", location.column());
      }
    }
  }

  public void flow(Flow flow) throws IOException {
    json.writeStringField("protocol", Protocols.name(flow.protocol()).replace("protocol ", ""));
    json.writeStringField("src_ip", flow.source().toString());
    json.writeStringField("dst_ip", flow.destination().toString());
    if (Protocols.hasPorts(flow.protocol())) {
      json.writeNumberField("src_port", flow.sourcePort());
      json.writeNumberField("dst_port", flow.destinationPort());
    }
  }

  /** Leaves the field out if there is nothing to say. */
  public void optional(String field, @Nullable String value) throws IOException {
    if (value != null && !value.isEmpty()) {
      json.writeStringField(field, value);
    }
  }

  private void event(TraceEvent event) throws IOException {
    switch (event) {
      case TraceEvent.Entered entered -> {
        json.writeStringField("event", "entered");
        optional("interface", entered.interfaceName());
      }
      case TraceEvent.Matched matched -> {
        json.writeStringField("event", "matched");
        json.writeStringField("hook", matched.hook().label());
        json.writeStringField("action", matched.action().name().toLowerCase(Locale.ROOT));
        rule("rule", matched.rule());
      }
      case TraceEvent.Translated translated -> {
        json.writeStringField("event", "translated");
        flow(translated.flow());
      }
      case TraceEvent.Passed passed -> {
        json.writeStringField("event", "passed");
        optional("interface", passed.interfaceName());
      }
    }
  }
}
