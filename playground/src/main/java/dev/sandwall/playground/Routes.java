package dev.sandwall.playground;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.config.RoutesConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.http.Header;
import io.javalin.http.HttpStatus;
import io.javalin.websocket.WsConfig;
import io.javalin.websocket.WsContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.eclipse.jetty.io.EndPoint;

/** Which path leads where, and behind which checks. */
final class Routes {
  private static final String CONNECT = "/api/v2/connect";
  private static final String CALLER = "sandwall.caller";
  private static final String SESSION = "sandwall.session";

  private final Services services;
  private final Gate gate;
  private final Clients clients;
  private final Api api;
  private final Page page = new Page();
  private final Map<String, String> methodsByPath = new HashMap<>();

  private record Caller(String client, EndPoint connection) {}

  Routes(Services services, Gate gate, Clients clients) {
    this.services = services;
    this.gate = gate;
    this.clients = clients;
    this.api = new Api(services);
  }

  void addTo(RoutesConfig routes) {
    routes.before(this::admit);
    get(routes, "/", page::serveIndex);
    get(routes, "/healthz", api::health);
    get(routes, "/metrics", guarded(api::metrics));
    get(routes, "/api/limits", guarded(api::limits));
    get(routes, "/api/v2/runtimes", guarded(api::runtimes));
    post(routes, "/api/run", guarded(http -> api.run(http, client(http))));
    post(routes, "/api/v2/execute", guarded(http -> api.execute(http, client(http))));
    routes.wsBeforeUpgrade(this::admitUpgrade);
    routes.ws(CONNECT, this::connect);
    for (String method : List.of("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")) {
      routes.addHttpHandler(HandlerType.findOrCreate(method), "/*", this::other);
    }
    routes.exception(Refusal.class, api::refuse);
    routes.exception(IOException.class, (_, http) -> Exchange.connectionOf(http).close());
  }

  private void get(RoutesConfig routes, String path, Handler handler) {
    routes.get(path, handler).head(path, handler);
    methodsByPath.put(path, "GET, HEAD");
  }

  private void post(RoutesConfig routes, String path, Handler handler) {
    routes.post(path, handler);
    methodsByPath.put(path, "POST");
  }

  private Handler guarded(Handler handler) {
    return http -> {
      gate.authorize(http);
      handler.handle(http);
    };
  }

  private void admit(Context http) {
    gate.admit(http);
    try {
      services.connections().admit(Exchange.connectionOf(http));
    } catch (Refusal surplus) {
      http.header(Header.CONNECTION, "close");
      throw surplus;
    }
  }

  private void other(Context http) {
    if (http.path().equals(CONNECT)) {
      http.header(Header.UPGRADE, "websocket");
      throw new Refusal(HttpStatus.UPGRADE_REQUIRED, CONNECT + " takes a WebSocket");
    }
    String methods = methodsByPath.get(http.path());
    boolean reads = List.of(HandlerType.GET, HandlerType.HEAD).contains(http.method());
    if (methods == null && reads) {
      page.serveFile(http);
    } else if (methods == null) {
      throw Refusal.notFound(http.path());
    } else if (http.method().equals(HandlerType.OPTIONS)) {
      http.header(Header.ALLOW, methods).status(HttpStatus.NO_CONTENT);
    } else {
      http.header(Header.ALLOW, methods);
      throw new Refusal(HttpStatus.METHOD_NOT_ALLOWED, http.path() + " takes " + methods);
    }
  }

  private void admitUpgrade(Context http) {
    admit(http);
    gate.authorize(http);
    // Refused at the handshake, a load balancer can still try another instance.
    if (services.scheduler().draining()) {
      throw Refusal.stopping();
    }
    http.attribute(CALLER, new Caller(client(http), Exchange.connectionOf(http)));
  }

  private void connect(WsConfig events) {
    events.onConnect(
        socket -> {
          Caller caller = Objects.requireNonNull(socket.attribute(CALLER));
          var session = new PistonSession(services, socket.session, caller.connection());
          socket.attribute(SESSION, session);
          session.open(caller.client());
        });
    events.onMessage(socket -> session(socket).receive(socket.message().getBytes(UTF_8)));
    events.onBinaryMessage(
        socket -> {
          byte[] message = new byte[socket.data().remaining()];
          socket.data().get(message);
          session(socket).receive(message);
        });
    events.onPing(socket -> session(socket).pinged(socket.data()));
    // A broken connection is no news for the log: the session finds it closed at its next tick.
    events.onError(_ -> {});
  }

  private static PistonSession session(WsContext socket) {
    return Objects.requireNonNull(socket.attribute(SESSION));
  }

  private String client(Context http) {
    if (!(Exchange.connectionOf(http).getRemoteSocketAddress() instanceof InetSocketAddress peer)) {
      throw Refusal.badRequest("the connection is closed");
    }
    return clients.identify(
        peer.getAddress(), Collections.list(http.req().getHeaders(Header.X_FORWARDED_FOR)));
  }
}
