package dev.sandwall.playground;

import static dev.sandwall.playground.TestServer.parse;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandwall.ruby.Limits;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PistonExecuteTest {
  @AutoClose private static final TestServer SERVER = new TestServer();

  @Test
  void theListedRuntimeIsTheRubyThatRuns() {
    String version = run("print RUBY_VERSION", "{}").get("stdout").asText();

    assertThat(parse(SERVER.get("/api/v2/runtimes").body()))
        .isEqualTo(
            parse(
                """
                [{"language": "ruby", "version": "%s", "aliases": ["ruby3", "rb"]}]"""
                    .formatted(version)));
  }

  @Test
  void takesFilesInputArgumentsAndPistonsDefaults() {
    JsonNode run =
        run(
            "",
            """
            {"language": "rb", "stdin": "in", "args": ["1"], "compile_timeout": 10000,
             "compile_memory_limit": -1, "run_memory_limit": -1, "files": [
              {"name": "a.bin", "content": "QUI=", "encoding": "base64"},
              {"content": "require_relative 'lib/b'; p [$0, STDIN.read, ARGV, File.read('a.bin'), B]"},
              {"name": "lib/b.rb", "content": "423d37", "encoding": "hex"}]}""");

    assertThat(run.get("stdout").asText())
        .isEqualTo("[\"file1.code\", \"in\\n\", [\"1\"], \"AB\", 7]\n");
  }

  @Test
  void outputHoldsBothStreams() {
    JsonNode run = run("puts 1; warn 2", "{}");

    assertThat(run.get("stderr").asText()).isEqualTo("2\n");
    assertThat(run.get("output").asText().lines()).containsExactlyInAnyOrder("1", "2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1                                 | {}                             | 0    | null    | null
          exit 3                            | {}                             | 3    | null    | RE
          fork                              | {}                             | 126  | null    | RE
          sleep                             | {"run_timeout": 100}           | null | SIGKILL | TO
          loop {}                           | {"run_cpu_time": 20}           | null | SIGKILL | TO
          print "x" * 2_000_000             | {}                             | null | SIGKILL | OL
          warn "x" * 2_000_000              | {}                             | null | SIGKILL | EL
          x = "x" * 200_000_000             | {"run_memory_limit": 50000000} | null | SIGKILL | SG
          """)
  void endingsHavePistonsNames(
      String code, String fields, String exitCode, String signal, String status) {
    JsonNode run = run(code, fields);

    assertThat(run.get("code").asText()).isEqualTo(exitCode);
    assertThat(run.get("signal").asText()).isEqualTo(signal);
    assertThat(run.get("status").asText()).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({
    "3.1.2, true",
    "3, true",
    "3.x, true",
    "3.1.x, true",
    "^3.0.1, true",
    "~3.1, true",
    ">=2.7 <4, true",
    "2.x || 3.x, true",
    "3.0.1, false",
    "4.x, false",
    "^2.5, false",
    "nonsense, false"
  })
  void theVersionIsASemverSelector(String selector, boolean selects) {
    byte[] job = job("1", "{\"version\": \"" + selector + "\"}").getBytes(UTF_8);

    Throwable refusal =
        catchThrowable(() -> PistonJob.read(Fields.parse(job), "3.1.2", Limits.DEFAULT));

    assertThat(refusal == null ? "" : refusal.getMessage())
        .isEqualTo(selects ? "" : "ruby-" + selector + " runtime is unknown");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"language": null}                                | language is required as a string
          {"version": 3}                                    | version is required as a string
          {"files": {}}                                     | files is required as an array
          {"files": [{}]}                                   | files[0].content is required as a string
          {"files": []}                                     | at least one utf8 encoded file
          {"language": "python"}                            | python-* runtime is unknown
          {"run_timeout": "1"}                              | run_timeout must be a number
          {"run_timeout": 90001}                            | cannot exceed the configured limit of 90000
          {"files": [{"name": "../a.rb", "content": ""}]}   | must be a relative path
          {"files": [{"content": ""}, {"content": "z", "encoding": "hex"}]} | files[1].content is not valid hex
          """)
  void aMistakeIsNamed(String fields, String message) {
    HttpResponse<String> response = SERVER.post("/api/v2/execute", job("1", fields));

    assertThat(response.statusCode()).isEqualTo(400);
    assertThat(parse(response.body()).get("message").asText()).contains(message);
  }

  private static JsonNode run(String code, String fields) {
    return SERVER.answer("/api/v2/execute", parse(job(code, fields))).get("run");
  }

  private static String job(String code, String fields) {
    ObjectNode job = Fields.newObject().put("language", "ruby").put("version", "*");
    job.putArray("files").addObject().put("content", code);
    return job.setAll((ObjectNode) parse(fields)).toString();
  }
}
