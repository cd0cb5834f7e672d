package dev.sandwall.playground;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.Header;
import io.javalin.http.HttpStatus;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks where a request comes from, and sets the headers that every response carries. */
final class Gate {
  private static final String ANY = "*";
  private static final Pattern NAME = Pattern.compile("\\*|[a-z0-9._-]+");
  private static final Pattern ORIGIN = Pattern.compile("\\*|[a-z][a-z0-9+.-]*://[^/\\s]+");
  private static final Pattern TOKEN = Pattern.compile("[!-~]+");
  private static final String BEARER = "Bearer ";

  private final Set<String> hosts;
  private final Set<String> origins;
  private final @Nullable String token;

  /**
   * @throws IllegalArgumentException if a setting is malformed
   */
  Gate(Access access) {
    hosts =
        Stream.concat(
                Stream.of("localhost", lower(access.host())),
                checked(access.allowedHosts(), NAME, "host", "play.example.org"))
            .collect(toSet());
    origins =
        checked(access.allowedOrigins(), ORIGIN, "origin", "https://example.org").collect(toSet());
    token = access.token();
    if (token != null && !TOKEN.matcher(token).matches()) {
      throw new IllegalArgumentException(
          "the token must be one word of printable ASCII; \"openssl rand -hex 32\" makes one");
    }
  }

  /** For every request. */
  void admit(Context request) {
    request.header(Header.CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'");
    request.header(Header.X_CONTENT_TYPE_OPTIONS, "nosniff");
    request.header(Header.REFERRER_POLICY, "no-referrer");
    request.header(Header.CROSS_ORIGIN_RESOURCE_POLICY, "same-origin");
    request.header(Header.CACHE_CONTROL, "no-store");
    checkHost(lower(request.req().getServerName()));
    String origin = request.header(Header.ORIGIN);
    if (origin != null && !isOwn(origin, request.header(Header.HOST))) {
      admitForeign(origin, request);
    }
  }

  /** For the requests that a token guards. */
  void authorize(Context request) {
    if (token != null && !hasHeader(request, token) && !hasProtocol(request, token)) {
      request.header(Header.WWW_AUTHENTICATE, "Bearer");
      throw new Refusal(
          HttpStatus.UNAUTHORIZED,
          "this server needs a token; send it as \"Authorization: Bearer TOKEN\"");
    }
  }

  /** Another site can point a name of its own at this server, but not an address. */
  private void checkHost(String name) {
    if (!hosts.contains(name) && !hosts.contains(ANY) && Clients.literal(name) == null) {
      throw new Refusal(
          HttpStatus.FORBIDDEN,
          "this server does not answer to the name " + name + "; add it with --allow-host");
    }
  }

  private void admitForeign(String origin, Context request) {
    if (!origins.contains(lower(origin)) && !origins.contains(ANY)) {
      throw new Refusal(
          HttpStatus.FORBIDDEN,
          "pages from " + origin + " may not use this server; add it with --allow-origin");
    }
    request.header(Header.ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    request.header(Header.ACCESS_CONTROL_EXPOSE_HEADERS, Header.RETRY_AFTER);
    if (request.method().equals(HandlerType.OPTIONS)) {
      request.header(Header.ACCESS_CONTROL_ALLOW_HEADERS, "Authorization, Content-Type");
      request.header(Header.ACCESS_CONTROL_MAX_AGE, "600");
    }
  }

  /** Either scheme will do, because a proxy in front may speak TLS. */
  private static boolean isOwn(String origin, @Nullable String host) {
    return host != null
        && (origin.equalsIgnoreCase("http://" + host)
            || origin.equalsIgnoreCase("https://" + host));
  }

  private static boolean hasHeader(Context request, String token) {
    String header = request.header(Header.AUTHORIZATION);
    return header != null
        && header.regionMatches(true, 0, BEARER, 0, BEARER.length())
        && matches(header.substring(BEARER.length()).strip(), token);
  }

  /** A browser cannot set a WebSocket's headers, so it offers the token as a subprotocol. */
  private static boolean hasProtocol(Context request, String token) {
    String expected =
        "bearer." + Base64.getUrlEncoder().withoutPadding().encodeToString(token.getBytes(UTF_8));
    return Collections.list(request.req().getHeaders("Sec-WebSocket-Protocol")).stream()
        .flatMap(offers -> Arrays.stream(offers.split(",")))
        .anyMatch(offer -> matches(offer.strip(), expected));
  }

  /** Takes a time that depends on the guess alone. */
  private static boolean matches(String guess, String secret) {
    return MessageDigest.isEqual(guess.getBytes(UTF_8), secret.getBytes(UTF_8));
  }

  private static Stream<String> checked(
      List<String> values, Pattern form, String what, String example) {
    for (String value : values) {
      if (!form.matcher(lower(value)).matches()) {
        throw new IllegalArgumentException(
            "the allowed %s \"%s\" is malformed; write it like %s".formatted(what, value, example));
      }
    }
    return values.stream().map(Gate::lower);
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
