package dev.sandwall.playground;

import static dev.sandwall.playground.Refusal.badRequest;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandwall.ruby.Limits;
import dev.sandwall.ruby.Request;
import dev.sandwall.ruby.Result;
import dev.sandwall.ruby.Run;
import dev.sandwall.ruby.Status;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.semver4j.Semver;

/**
 * A job as Piston's {@code execute} and {@code init} describe it, and its result in Piston's terms.
 *
 * @param cpuMillis the job's own limit on CPU time, or 0
 */
record PistonJob(Request request, long cpuMillis) {
  private static final List<String> NAMES = List.of("ruby", "ruby3", "rb");
  private static final int MAX_SELECTOR = 100;

  static ObjectNode runtime(String version) {
    return Fields.newObject().put("language", "ruby").put("version", version);
  }

  static JsonNode runtimes(String version) {
    ObjectNode runtime = runtime(version);
    NAMES.stream().skip(1).forEach(runtime.putArray("aliases")::add);
    return Fields.JSON.createArrayNode().add(runtime);
  }

  /** Reads everything but stdin, which only {@code execute} has. Ruby has no compile stage. */
  static PistonJob read(Fields body, String version, Limits ceiling) {
    String language = body.text("language");
    String selector = body.text("version");
    JsonNode files = body.get("files");
    if (files == null || !files.isArray()) {
      throw badRequest("files is required as an array");
    }
    if (!NAMES.contains(language) || !selects(selector, version)) {
      throw badRequest(language + "-" + selector + " runtime is unknown");
    }
    long millis = constraint(body, "run_timeout", ceiling.time().toMillis());
    long bytes = constraint(body, "run_memory_limit", ceiling.memoryBytes());
    long cpuMillis = constraint(body, "run_cpu_time", ceiling.time().toMillis());
    try {
      Limits limits = millis == 0 ? ceiling : ceiling.withTime(Duration.ofMillis(millis));
      Request request =
          withFiles(body.objects("files"))
              .withArgs(body.texts("args"))
              .withLimits(bytes == 0 ? limits : limits.withMemoryBytes(bytes));
      return new PistonJob(request, cpuMillis);
    } catch (IllegalArgumentException notAllowed) {
      throw badRequest(notAllowed);
    }
  }

  /** Piston ends every input with a newline, and its users' programs count on it. */
  static PistonJob forExecute(Fields body, String version, Limits ceiling) {
    PistonJob job = read(body, version, ceiling);
    String stdin = body.text("stdin", "");
    String lines = stdin.endsWith("\n") ? stdin : stdin + "\n";
    return new PistonJob(job.request.withStdin(lines), job.cpuMillis);
  }

  /** The sandbox limits wall time only, so this is to be called as the script runs. */
  void enforceCpuTime(Run run) {
    if (cpuMillis > 0 && run.usage().cpuMillis() > cpuMillis) {
      run.cancel();
    }
  }

  /** The fields that say how a stage ended. */
  ObjectNode ending(Result result) {
    boolean outOfCpu =
        result.status() == Status.CANCELLED
            && cpuMillis > 0
            && result.usage().cpuMillis() >= cpuMillis;
    boolean killed = result.status().isLimit() || result.status() == Status.CANCELLED;
    return Fields.newObject()
        .put("code", killed ? null : Integer.valueOf(result.exitCode()))
        .put("signal", killed ? "SIGKILL" : null)
        .put("status", outOfCpu ? "TO" : status(result))
        .put(
            "message",
            outOfCpu ? "the script used more than " + cpuMillis + " ms of CPU" : result.message())
        .put("cpu_time", result.usage().cpuMillis())
        .put("wall_time", result.usage().wallMillis())
        .put("memory", result.usage().memoryBytes());
  }

  private static @Nullable String status(Result result) {
    return switch (result.status()) {
      case OK -> null;
      case ERROR, SYNTAX_ERROR, REFUSED -> "RE";
      case TIME_LIMIT -> "TO";
      case OUTPUT_LIMIT -> result.stderrBytes().length > result.stdoutBytes().length ? "EL" : "OL";
      case MEMORY_LIMIT, OBJECT_LIMIT, THREAD_LIMIT, CANCELLED -> "SG";
      case SANDBOX_FAILURE -> "XX";
    };
  }

  private static boolean selects(String selector, String version) {
    if (selector.equals("*") || selector.equals(version)) {
      return true;
    }
    Semver ours = Semver.coerce(version);
    try {
      return ours != null && selector.length() <= MAX_SELECTOR && ours.satisfies(selector);
    } catch (RuntimeException malformed) {
      return false;
    }
  }

  /** Zero where the job leaves it to the server, which Piston's clients say with -1. */
  private static long constraint(Fields body, String name, long configured) {
    double value = body.number(name);
    if (value > configured) {
      throw badRequest(name + " cannot exceed the configured limit of " + configured);
    }
    return (long) Math.ceil(Math.max(value, 0));
  }

  /** The first text file is the script. */
  private static Request withFiles(List<Fields> files) {
    int main = 0;
    while (main < files.size() && isEncoded(files.get(main))) {
      main++;
    }
    if (main == files.size()) {
      throw badRequest("files must include at least one utf8 encoded file");
    }
    Request request = Request.of(content(files.get(main))).withName(name(files, main));
    for (int i = 0; i < files.size(); i++) {
      if (i != main) {
        request = request.withFile(name(files, i), content(files.get(i)));
      }
    }
    return request;
  }

  private static String name(List<Fields> files, int index) {
    String name = files.get(index).text("name", "");
    return name.isEmpty() ? "file" + index + ".code" : name.replaceFirst("^\\.?/", "");
  }

  private static boolean isEncoded(Fields file) {
    return List.of("base64", "hex").contains(file.text("encoding", "utf8"));
  }

  private static byte[] content(Fields file) {
    String content = file.text("content");
    String encoding = file.text("encoding", "utf8");
    try {
      return switch (encoding) {
        case "base64" ->
            Base64.getMimeDecoder().decode(content.replace('-', '+').replace('_', '/'));
        case "hex" -> HexFormat.of().parseHex(content);
        default -> content.getBytes(UTF_8);
      };
    } catch (IllegalArgumentException malformed) {
      throw badRequest(file.path("content") + " is not valid " + encoding);
    }
  }
}
