package dev.sandwall.playground;

import dev.sandwall.ruby.Quantities;
import io.javalin.http.HttpStatus;

/** A request that is turned away. Its message is for the client, and says what to do. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final HttpStatus status;

  Refusal(HttpStatus status, String message) {
    // Refusing is the hot path under overload, and the stack tells the client nothing.
    super(message, null, false, false);
    this.status = status;
  }

  static Refusal badRequest(String message) {
    return new Refusal(HttpStatus.BAD_REQUEST, message);
  }

  /** The sandbox words its objections for whoever gave the value. */
  static Refusal badRequest(IllegalArgumentException objection) {
    return badRequest(String.valueOf(objection.getMessage()));
  }

  static Refusal notFound(String path) {
    return new Refusal(
        HttpStatus.NOT_FOUND, "there is nothing at " + path + "; /openapi.json lists the API");
  }

  static Refusal tooLarge(String what, long limit) {
    return new Refusal(
        HttpStatus.CONTENT_TOO_LARGE,
        what + " is larger than this server's limit of " + Quantities.formatSize(limit));
  }

  /** The client has used up its share. */
  static Refusal tooMany(String what) {
    return new Refusal(
        HttpStatus.TOO_MANY_REQUESTS,
        "too many " + what + " from your address; try again in a moment");
  }

  /** The server cannot take the request, through no fault of the client's. */
  static Refusal unavailable(String why) {
    return new Refusal(HttpStatus.SERVICE_UNAVAILABLE, why + "; try again in a moment");
  }

  static Refusal busy() {
    return unavailable("the server is busy");
  }

  static Refusal stopping() {
    return unavailable("the server is stopping");
  }

  HttpStatus status() {
    return status;
  }

  /** Whether the same request may succeed later. */
  boolean temporary() {
    return status == HttpStatus.TOO_MANY_REQUESTS || status == HttpStatus.SERVICE_UNAVAILABLE;
  }
}
