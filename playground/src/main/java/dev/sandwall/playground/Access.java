package dev.sandwall.playground;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the playground listens, and whom it believes.
 *
 * @param port 0 for any that is free
 * @param allowedHosts names that it answers to, besides addresses, localhost and {@code host}
 * @param allowedOrigins other sites whose pages may call the API
 * @param trustedProxies addresses or networks whose {@code X-Forwarded-For} names the client
 * @param token the bearer token that the API asks for, if any
 */
public record Access(
    String host,
    int port,
    List<String> allowedHosts,
    List<String> allowedOrigins,
    List<String> trustedProxies,
    @Nullable String token) {
  public Access {
    if (port < 0 || port > 65_535) {
      throw new IllegalArgumentException("the port must be between 0 and 65535");
    }
    allowedHosts = List.copyOf(allowedHosts);
    allowedOrigins = List.copyOf(allowedOrigins);
    trustedProxies = List.copyOf(trustedProxies);
  }

  public static Access loopback(int port) {
    return new Access("127.0.0.1", port, List.of(), List.of(), List.of(), null);
  }

  /** Leaves the token out. */
  @Override
  public String toString() {
    return host + ":" + port;
  }
}
