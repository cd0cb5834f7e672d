package dev.sandwall.firewall.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import dev.sandwall.firewall.InputFiles;
import dev.sandwall.firewall.Problem;
import dev.sandwall.firewall.SandwallException;
import dev.sandwall.firewall.run.Summary;
import dev.sandwall.firewall.run.TestCase;
import dev.sandwall.firewall.run.TestResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** NetworkSandboxEngine's report.json and manifest.json. Keys are written in sorted order. */
public final class NseReportFiles {
  private static final String REPORT = "report.json";
  private static final String MANIFEST = "manifest.json";

  private record Artifact(Path path, String sha256, int size) {
    static Artifact of(Path path, byte[] content) {
      try {
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(content);
        return new Artifact(path, HexFormat.of().formatHex(digest), content.length);
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException("every Java runtime has SHA-256", e);
      }
    }

    void write(JsonGenerator json) throws IOException {
      json.writeStartObject();
      json.writeStringField("path", path.toString());
      json.writeStringField("sha256", sha256);
      json.writeNumberField("size", size);
      json.writeEndObject();
    }
  }

  private interface Content {
    void write(JsonGenerator json) throws IOException;
  }

  private final Path directory;
  private final Path suite;
  private final @Nullable Artifact suiteFile;
  private final List<NseCase> cases = new ArrayList<>();
  private @Nullable Summary summary;
  private @Nullable String error = "interrupted: the run did not finish";

  /** Writes a report at once, so that even a killed run leaves no earlier success standing. */
  public NseReportFiles(Path directory, Path suite) throws IOException {
    this.directory = directory.toAbsolutePath();
    this.suite = suite.toAbsolutePath();
    this.suiteFile = hashOf(this.suite);
    for (Path own : List.of(directory.resolve(REPORT), directory.resolve(MANIFEST))) {
      if (Files.exists(own) && Files.exists(suite) && Files.isSameFile(own, suite)) {
        throw new IOException("it would overwrite the suite");
      }
    }
    if (Files.exists(directory) && !Files.isDirectory(directory)) {
      throw new IOException("not a directory");
    }
    Files.createDirectories(this.directory);
    save();
  }

  /** Records the results of these tests, and saves them when the last has ended. */
  public Reporter reporterOf(List<TestCase> tests) {
    return new Reporter() {
      @Override
      public void add(TestResult result) {
        synchronized (NseReportFiles.this) {
          cases.add(NseCase.of(cases.size(), tests.get(cases.size()), result));
        }
      }

      @Override
      public void finish(Summary totals, Duration elapsed) throws IOException {
        end(totals, null);
      }
    };
  }

  /** Saves the report of a suite that could not be read. */
  public void unreadable(Problem problem) throws IOException {
    end(null, "cannot read the suite: " + problem);
  }

  /** Writes what is known so far. Any thread may call it. */
  public synchronized void save() throws IOException {
    Artifact report = replace(REPORT, this::writeReport);
    replace(
        MANIFEST,
        json -> {
          json.writeArrayFieldStart("artifacts");
          report.write(json);
          json.writeEndArray();
          writeSchema(json, "nse.artifact-manifest");
        });
  }

  private synchronized void end(@Nullable Summary totals, @Nullable String why) throws IOException {
    summary = totals;
    error = why;
    save();
  }

  private void writeReport(JsonGenerator json) throws IOException {
    json.writeArrayFieldStart("cases");
    for (NseCase one : cases) {
      one.write(json);
    }
    json.writeEndArray();
    json.writeStringField("error", error);
    writeSchema(json, "nse.suite-report");
    json.writeObjectFieldStart("suite");
    json.writeFieldName("file");
    if (suiteFile == null) {
      json.writeNull();
    } else {
      suiteFile.write(json);
    }
    json.writeStringField("path", suite.toString());
    json.writeEndObject();
    if (summary == null) {
      json.writeNullField("summary");
      return;
    }
    json.writeObjectFieldStart("summary");
    json.writeNumberField("exit_code", NseReporter.exitCode(summary));
    json.writeNumberField("failed", summary.failed() + summary.errors());
    json.writeNumberField("oracle_errors", cases.stream().filter(NseCase::oracleError).count());
    json.writeNumberField("passed", summary.passed());
    json.writeNumberField("teardown_errors", 0);
    json.writeEndObject();
  }

  private static void writeSchema(JsonGenerator json, String name) throws IOException {
    json.writeStringField("schema", name);
    json.writeNumberField("schema_version", 1);
  }

  /** Atomically, and readable by the CI user who uploads what root wrote. */
  private Artifact replace(String name, Content content) throws IOException {
    byte[] bytes = render(content);
    Path temporary = Files.createTempFile(directory, "." + name, ".tmp");
    try {
      Files.write(temporary, bytes);
      Files.setPosixFilePermissions(temporary, PosixFilePermissions.fromString("rw-r--r--"));
      Files.move(temporary, directory.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(temporary);
    }
    return Artifact.of(directory.resolve(name), bytes);
  }

  private static byte[] render(Content content) throws IOException {
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
            .withArrayEmptySeparator("");
    var bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = new JsonFactory().createGenerator(bytes)) {
      json.setPrettyPrinter(
          new DefaultPrettyPrinter(separators)
              .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE));
      json.writeStartObject();
      content.write(json);
      json.writeEndObject();
      json.writeRaw('\n');
    }
    return bytes.toByteArray();
  }

  /** Null for an unreadable file, and for a pipe, which can be read only once. */
  private static @Nullable Artifact hashOf(Path file) {
    try {
      return Files.isRegularFile(file) ? Artifact.of(file, InputFiles.read(file)) : null;
    } catch (SandwallException unreadable) {
      return null;
    }
  }
}
