package dev.sandwall.playground;

import dev.sandwall.ruby.Limits;
import dev.sandwall.ruby.Sandbox;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.net.URI;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import java.util.concurrent.Executors;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.websocket.core.server.WebSocketServerComponents;

/**
 * The playground's page and API on one port.
 *
 * <p>It starts in two steps, so that a caller can give up root in between: {@link #bind} takes the
 * port and starts the libraries, and nothing is read from the network until {@link #serve}.
 */
public final class Playground implements AutoCloseable {
  private static final int BACKLOG = 4096;
  private static final Duration IDLE_TIME = Duration.ofSeconds(30);
  private static final Duration FAREWELL_TIME = Duration.ofSeconds(2);

  private final Services services;
  private final Javalin javalin;
  private final InetSocketAddress address;

  private Playground(Access access, Capacity capacity, Limits limits) throws IOException {
    var gate = new Gate(access);
    var clients = new Clients(access.trustedProxies());
    ServerSocketChannel socket = listen(access);
    address = (InetSocketAddress) socket.getLocalAddress();
    Server server = newServer();
    services =
        new Services(
            limits,
            capacity,
            new Scheduler(capacity.runners(), capacity.queue()),
            new Runners(limits),
            newConnector(server, socket, capacity),
            new Metrics(),
            new Heap());
    addGauges();
    javalin =
        Javalin.start(
            config -> {
              configure(config, server);
              new Routes(services, gate, clients).addTo(config.routes);
            });
  }

  /**
   * Takes the port, but accepts nothing yet.
   *
   * @param limits the most that a script may use
   * @throws IllegalArgumentException if a setting is malformed
   * @throws IllegalStateException if this process may not have descriptors enough
   * @throws IOException if the address cannot be had
   */
  public static Playground bind(Access access, Capacity capacity, Limits limits)
      throws IOException {
    capacity.requireDescriptors(Capacity.descriptorLimit());
    return new Playground(access, capacity, limits);
  }

  /**
   * Proves that the sandbox works, then accepts connections. The playground closes the sandbox.
   *
   * @throws IllegalStateException if it does not work
   */
  public void serve(Sandbox sandbox) {
    services.runners().open(sandbox);
    String fault = services.runners().fault();
    if (fault != null) {
      throw new IllegalStateException(fault);
    }
    services.connections().setAccepting(true);
  }

  /** The address that it listens on. */
  public URI uri() {
    String host = address.getAddress().getHostAddress();
    boolean bracketed = address.getAddress() instanceof Inet6Address;
    return URI.create("http://" + (bracketed ? "[" + host + "]" : host) + ":" + address.getPort());
  }

  /**
   * Refuses new runs and fails the health check, then waits for the runs already accepted. An
   * interrupt ends the wait.
   */
  public void drain(Duration patience) {
    try {
      services.scheduler().drain(patience);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Kills the runs that are left, tells their clients so, and closes the port. */
  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    services.scheduler().dismiss();
    services.runners().close();
    drain(FAREWELL_TIME);
    services.connections().finish(FAREWELL_TIME);
    javalin.stop();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static ServerSocketChannel listen(Access access) throws IOException {
    InetAddress host = InetAddress.getByName(access.host());
    var socket =
        ServerSocketChannel.open(
            host instanceof Inet6Address
                ? StandardProtocolFamily.INET6
                : StandardProtocolFamily.INET);
    try {
      socket.setOption(StandardSocketOptions.SO_REUSEADDR, true);
      return socket.bind(new InetSocketAddress(host, access.port()), BACKLOG);
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  /** A request that waits holds a virtual thread, so slow clients cannot use the threads up. */
  private static Server newServer() {
    var threads = new QueuedThreadPool(16 + 2 * Runtime.getRuntime().availableProcessors(), 2);
    threads.setName("sandwall-http");
    threads.setReservedThreads(0);
    threads.setVirtualThreadsExecutor(Executors.newVirtualThreadPerTaskExecutor());
    return new Server(threads);
  }

  private static Connections newConnector(
      Server server, ServerSocketChannel socket, Capacity capacity) throws IOException {
    var http = new HttpConfiguration();
    http.setSendServerVersion(false);
    // The cache takes 100 KiB a connection.
    http.setHeaderCacheSize(0);
    var connector = new Connections(server, http, capacity.connections());
    connector.setIdleTimeout(IDLE_TIME.toMillis());
    connector.setAccepting(false);
    connector.open(socket);
    server.addConnector(connector);
    return connector;
  }

  private void configure(JavalinConfig config, Server server) {
    config.startup.showJavalinBanner = false;
    config.startup.showOldJavalinVersionWarning = false;
    config.startup.startupWatcherEnabled = false;
    config.http.compressionStrategy = CompressionStrategy.NONE;
    config.unsafe.jettyInternal.server = server;
    // Each compressor would take memory outside the heap, before its client has a place.
    config.jetty.modifyServletContextHandler(
        context ->
            WebSocketServerComponents.ensureWebSocketComponents(server, context)
                .getExtensionRegistry()
                .unregister("permessage-deflate"));
    config.jetty.modifyWebSocketServletFactory(
        sockets -> {
          sockets.setMaxTextMessageSize(services.capacity().bodyBytes());
          sockets.setMaxBinaryMessageSize(services.capacity().bodyBytes());
          // A session keeps deadlines of its own.
          sockets.setIdleTimeout(Duration.ZERO);
        });
  }

  private void addGauges() {
    Metrics metrics = services.metrics();
    metrics.gauge("sandwall_runners", "Runners, spare ones aside.", services.capacity()::runners);
    metrics.gauge("sandwall_running", "Runners in use.", services.scheduler()::running);
    metrics.gauge("sandwall_waiting", "Requests without a runner.", services.scheduler()::waiting);
    metrics.gauge("sandwall_connections", "Open connections.", services.connections()::count);
  }
}
