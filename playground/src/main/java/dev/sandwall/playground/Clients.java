package dev.sandwall.playground;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.eclipse.jetty.util.InetAddressPattern;
import org.jspecify.annotations.Nullable;

/** Tells clients apart, for their shares of the server. */
final class Clients {
  private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[0-9.]+):[0-9]+");

  private final List<InetAddressPattern> proxies;

  /**
   * @param proxies addresses or CIDR networks whose {@code X-Forwarded-For} is believed
   * @throws IllegalArgumentException if one is neither
   */
  Clients(List<String> proxies) {
    this.proxies = proxies.stream().map(Clients::network).toList();
  }

  /**
   * Each proxy appends the address that it was called from, so the client is the last one that is
   * no proxy of ours. Whatever stands before it, the client wrote itself.
   */
  String identify(InetAddress peer, List<String> forwardedFor) {
    InetAddress client = peer;
    for (String hop : List.of(String.join(",", forwardedFor).split(",", -1)).reversed()) {
      InetAddress caller = isProxy(client) ? literal(withoutPort(hop.strip())) : null;
      if (caller == null) {
        break;
      }
      client = caller;
    }
    return of(client);
  }

  /** One IPv6 subscriber holds a whole /64. */
  static String of(InetAddress address) {
    return address instanceof Inet6Address
        ? HexFormat.of().formatHex(address.getAddress(), 0, 8)
        : address.getHostAddress();
  }

  /** Never asks DNS. */
  static @Nullable InetAddress literal(String text) {
    try {
      return InetAddress.ofLiteral(text);
    } catch (IllegalArgumentException notAnAddress) {
      return null;
    }
  }

  private boolean isProxy(InetAddress address) {
    return proxies.stream().anyMatch(proxy -> proxy.test(address));
  }

  private static String withoutPort(String hop) {
    return WITH_PORT.matcher(hop).matches() ? hop.substring(0, hop.lastIndexOf(':')) : hop;
  }

  private static InetAddressPattern network(String text) {
    var invalid =
        new IllegalArgumentException(
            "the trusted proxy \"%s\" is no address or network; write it like 127.0.0.1 or 10.0.0.0/8"
                .formatted(text));
    if (literal(text.split("/", -1)[0]) == null) {
      throw invalid;
    }
    try {
      return InetAddressPattern.from(text);
    } catch (IllegalArgumentException badPrefix) {
      throw invalid;
    }
  }
}
