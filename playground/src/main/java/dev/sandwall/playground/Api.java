package dev.sandwall.playground;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandwall.ruby.OutputListener;
import dev.sandwall.ruby.Request;
import dev.sandwall.ruby.Result;
import dev.sandwall.ruby.Status;
import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.Header;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/** The answers to plain HTTP requests. */
final class Api {
  static final int RETRY_AFTER_SECONDS = 1;

  private static final Duration DISCARD_TIME = Duration.ofSeconds(3);
  private static final long DISCARD_BYTES = 64 << 20;

  private final Services services;

  Api(Services services) {
    this.services = services;
  }

  void run(Context http, String client) throws IOException {
    try (var exchange = new Exchange(services, http, client)) {
      Request request = RunRequests.read(exchange.body(), services.limits());
      Result result = exchange.run(request, OutputListener.NONE, _ -> {});
      setStatus(http, result);
      Fields.JSON.writeValue(http.res().getOutputStream(), Results.describe(result));
    }
  }

  void execute(Context http, String client) throws IOException {
    try (var exchange = new Exchange(services, http, client)) {
      String version = services.runners().rubyVersion();
      PistonJob job = PistonJob.forExecute(exchange.body(), version, services.limits());
      var transcript = new Transcript();
      Result result = exchange.run(job.request(), transcript, job::enforceCpuTime);
      ObjectNode answer = PistonJob.runtime(version);
      answer
          .putObject("run")
          .put("stdout", result.stdout())
          .put("stderr", result.stderr())
          .put("output", transcript.both())
          .setAll(job.ending(result));
      setStatus(http, result);
      Fields.JSON.writeValue(http.res().getOutputStream(), answer);
    }
  }

  void runtimes(Context http) {
    send(http, PistonJob.runtimes(services.runners().rubyVersion()));
  }

  void limits(Context http) {
    send(
        http,
        Fields.newObject()
            .put("ruby", services.runners().rubyVersion())
            .set("limits", RunRequests.describe(services.limits())));
  }

  void health(Context http) {
    if (services.scheduler().draining()) {
      throw Refusal.stopping();
    }
    if (services.runners().fault() != null) {
      throw Refusal.unavailable("the sandbox does not work");
    }
    send(http, Fields.newObject().put("status", "ok"));
  }

  void metrics(Context http) {
    http.contentType(Metrics.CONTENT_TYPE).result(services.metrics().text());
  }

  void refuse(Refusal refusal, Context http) {
    services.metrics().refused(refusal);
    byte[] body =
        Fields.newObject().put("message", refusal.getMessage()).toString().getBytes(UTF_8);
    http.status(refusal.status()).contentType(ContentType.JSON);
    if (refusal.temporary()) {
      http.header(Header.RETRY_AFTER, Integer.toString(RETRY_AFTER_SECONDS));
    }
    if (services.scheduler().draining()) {
      http.header(Header.CONNECTION, "close");
    }
    var deadline = services.connections().closeAfter(Exchange.connectionOf(http), DISCARD_TIME);
    try {
      http.res().setContentLength(body.length);
      http.res().getOutputStream().write(body);
      discardBody(http);
    } catch (IOException clientLeft) {
      // Nobody is there to tell.
    } finally {
      deadline.cancel();
    }
  }

  /** Closing a socket with unread bytes resets it, and the client may never see the refusal. */
  private static void discardBody(Context http) throws IOException {
    if (http.header(Header.EXPECT) == null) {
      InputStream body = http.req().getInputStream();
      var _ = body.skip(DISCARD_BYTES);
    }
  }

  private void setStatus(Context http, Result result) {
    if (result.status() == Status.CANCELLED && services.scheduler().draining()) {
      throw Refusal.stopping();
    }
    boolean failed = result.status() == Status.SANDBOX_FAILURE;
    http.status(failed ? HttpStatus.INTERNAL_SERVER_ERROR : HttpStatus.OK);
    http.contentType(ContentType.JSON);
  }

  private static void send(Context http, JsonNode body) {
    http.contentType(ContentType.JSON).result(body.toString().getBytes(UTF_8));
  }
}
