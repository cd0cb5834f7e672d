package dev.sandwall.playground;

import dev.sandwall.ruby.OutputListener;
import dev.sandwall.ruby.Request;
import dev.sandwall.ruby.Result;
import dev.sandwall.ruby.Run;
import io.javalin.http.Context;
import io.javalin.http.Header;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Consumer;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.util.BufferUtil;

/** A run over plain HTTP. Write the response before closing, so that it counts as part of it. */
final class Exchange implements AutoCloseable {
  private final Services services;
  private final Context http;
  private final EndPoint connection;
  private final Visit visit;

  /**
   * @throws Refusal if the body is too large, or there is no place for the client
   */
  Exchange(Services services, Context http, String client) {
    this.services = services;
    this.http = http;
    this.connection = connectionOf(http);
    requireFit(http.req().getContentLengthLong());
    this.visit = new Visit(services, connection, client);
  }

  static EndPoint connectionOf(Context http) {
    return ServletContextRequest.getServletContextRequest(http.req())
        .getConnectionMetaData()
        .getConnection()
        .getEndPoint();
  }

  /** The body is JSON whatever its label says: curl and Piston's clients often mislabel it. */
  Fields body() throws IOException {
    InputStream in = http.req().getInputStream();
    var body = new ByteArrayOutputStream();
    byte[] chunk = new byte[8192];
    for (int read = in.read(chunk); read >= 0; read = in.read(chunk)) {
      visit.requirePlace();
      requireFit(body.size() + read);
      body.write(chunk, 0, read);
    }
    return Fields.parse(body.toByteArray());
  }

  Result run(Request request, OutputListener listener, Consumer<Run> atEachTick)
      throws IOException {
    long idleTimeout = connection.getIdleTimeout();
    connection.setIdleTimeout(0);
    try {
      return visit.run(
          request,
          listener,
          new Visit.Visitor() {
            @Override
            public void whileQueued() throws IOException {
              requirePresence();
            }

            @Override
            public void started(Run run) {
              run.endInput();
            }

            @Override
            public void whileRunning(Run run) throws IOException {
              requirePresence();
              atEachTick.accept(run);
            }
          });
    } finally {
      connection.setIdleTimeout(idleTimeout);
    }
  }

  @Override
  public void close() {
    visit.close();
  }

  private void requireFit(long bytes) {
    if (bytes > services.capacity().bodyBytes()) {
      throw Refusal.tooLarge("the request", services.capacity().bodyBytes());
    }
  }

  /** Jetty does not read while a request is handled, and only a read shows that the client left. */
  private void requirePresence() throws IOException {
    int read = connection.fill(BufferUtil.allocate(512));
    if (read < 0) {
      throw new EOFException("the client has left");
    }
    if (read > 0) {
      // That was a pipelined request. A client sends those again when the connection closes.
      http.header(Header.CONNECTION, "close");
    }
  }
}
