package dev.sandwall.firewall.report;

import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.run.Summary;
import dev.sandwall.firewall.run.TestResult;
import dev.sandwall.firewall.step.Status;
import dev.sandwall.firewall.step.StepResult;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** The XML that CI servers read: a testsuite for each file. */
public final class JUnitXmlReporter implements Reporter {
  private final Consumer<String> out;
  private final Map<String, List<TestResult>> byFile = new LinkedHashMap<>();

  /** The consumer gets the whole document, after the last test. */
  public JUnitXmlReporter(Consumer<String> out) {
    this.out = out;
  }

  @Override
  public void add(TestResult result) {
    byFile.computeIfAbsent(result.location().file(), _ -> new ArrayList<>()).add(result);
  }

  @Override
  public void finish(Summary summary, Duration elapsed) {
    var text = new StringWriter();
    try {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
      xml.writeStartDocument("UTF-8", "1.0");
      start(xml, "testsuites", "sandwall", elapsed);
      counts(xml, summary);
      for (Map.Entry<String, List<TestResult>> file : byFile.entrySet()) {
        suite(xml, file.getKey(), file.getValue());
      }
      xml.writeEndDocument();
      xml.flush();
    } catch (XMLStreamException e) {
      throw new IllegalStateException("writing to a string", e);
    }
    out.accept(text + "\n");
  }

  private static void suite(XMLStreamWriter xml, String file, List<TestResult> results)
      throws XMLStreamException {
    Summary summary = Summary.EMPTY;
    Duration time = Duration.ZERO;
    for (TestResult result : results) {
      summary = summary.plus(result);
      time = time.plus(result.duration());
    }
    start(xml, "testsuite", file, time);
    counts(xml, summary);
    for (TestResult result : results) {
      start(xml, "testcase", result.name(), result.duration());
      xml.writeAttribute("classname", legal(file));
      xml.writeAttribute("file", legal(file));
      xml.writeAttribute("line", String.valueOf(result.location().line()));
      if (result.status() != Status.PASSED) {
        Problem problem = result.problem();
        xml.writeStartElement(problem == null ? "failure" : "error");
        xml.writeAttribute(
            "type",
            problem == null ? "expectation" : problem.kind().name().toLowerCase(Locale.ROOT));
        String message =
            problem == null ? mismatches(result.steps()).findFirst().orElse("") : problem.message();
        xml.writeAttribute("message", legal(message));
        xml.writeCharacters(legal(Explanation.of(result)));
        xml.writeEndElement();
      }
      xml.writeEndElement();
    }
    xml.writeEndElement();
  }

  private static Stream<String> mismatches(List<StepResult> steps) {
    return steps.stream()
        .flatMap(step -> Stream.concat(step.mismatches().stream(), mismatches(step.steps())));
  }

  private static void start(XMLStreamWriter xml, String element, String name, Duration time)
      throws XMLStreamException {
    xml.writeCharacters("\n");
    xml.writeStartElement(element);
    xml.writeAttribute("name", legal(name));
    xml.writeAttribute("time", BigDecimal.valueOf(time.toMillis(), 3).toPlainString());
  }

  private static void counts(XMLStreamWriter xml, Summary summary) throws XMLStreamException {
    xml.writeAttribute("tests", String.valueOf(summary.total()));
    xml.writeAttribute("failures", String.valueOf(summary.failed()));
    xml.writeAttribute("errors", String.valueOf(summary.errors()));
  }

  /** XML 1.0 has no way at all to write these. */
  private static String legal(String text) {
    return text.replaceAll(
        "[^\\t\\n\\x20-\\x{d7ff}\\x{e000}-\\x{fffd}\\x{10000}-\\x{10ffff}]", "\ufffd");
  }
}
