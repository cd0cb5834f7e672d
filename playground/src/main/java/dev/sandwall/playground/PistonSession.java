package dev.sandwall.playground;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.sandwall.playground.PistonInbox.Init;
import dev.sandwall.playground.PistonInbox.Violation;
import dev.sandwall.ruby.OutputListener;
import dev.sandwall.ruby.Request;
import dev.sandwall.ruby.Result;
import dev.sandwall.ruby.Run;
import dev.sandwall.ruby.Status;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;
import org.jspecify.annotations.Nullable;

/** One run over Piston's WebSocket protocol. A thread of its own does all of the sending. */
final class PistonSession implements Visit.Visitor, OutputListener {
  private static final Duration INIT_TIME = Duration.ofSeconds(3);
  private static final Duration CLOSE_TIME = Duration.ofSeconds(3);
  private static final Duration PROGRESS_INTERVAL = Duration.ofMillis(100);
  private static final int PLACELESS_MESSAGE_BYTES = 16 * 1024;
  // Answers to a client that never reads would pile up.
  private static final int MAX_PINGS = 1000;

  private final Services services;
  private final Session socket;
  private final EndPoint connection;
  private final PistonInbox inbox;
  private final Transcript transcript = new Transcript();
  private final AtomicInteger pings = new AtomicInteger();
  private volatile @Nullable Visit visit;
  private volatile boolean reading;
  private @Nullable Init init;
  private boolean toldQueued;
  private long progressNanos = System.nanoTime();

  PistonSession(Services services, Session socket, EndPoint connection) {
    this.services = services;
    this.socket = socket;
    this.connection = connection;
    this.inbox =
        new PistonInbox(
            body -> PistonJob.read(body, services.runners().rubyVersion(), services.limits()),
            services.capacity().bodyBytes());
  }

  /** Takes a place before the first message is read, so that places bound messages too. */
  void open(String client) {
    try {
      var admitted = new Visit(services, connection, client);
      visit = admitted;
      Thread.ofVirtual().start(() -> attend(admitted));
    } catch (Refusal refusal) {
      refuse(refusal);
    }
  }

  void receive(byte[] message) {
    if (visit != null) {
      inbox.accept(message);
      wake();
    }
  }

  void pinged(ByteBuffer payload) {
    if (pings.incrementAndGet() > MAX_PINGS) {
      connection.close();
    } else {
      socket.sendPong(BufferUtil.copy(payload), Callback.NOOP);
    }
  }

  void wake() {
    Visit current = visit;
    if (current != null) {
      current.wake();
    }
  }

  @Override
  public void onOutput(Channel channel, byte[] bytes) {
    transcript.onOutput(channel, bytes);
    wake();
  }

  @Override
  public void onInputWait(boolean waiting) {
    reading = waiting;
  }

  @Override
  public void whileQueued() throws IOException {
    requirePresence();
    if (wantsProgress() && !toldQueued) {
      toldQueued = true;
      send(message("queued"));
    }
  }

  @Override
  public void started(Run run) throws IOException {
    send(message("runtime").setAll(PistonJob.runtime(services.runners().rubyVersion())));
    send(message("stage").put("stage", "run"));
    inbox.applyTo(run);
  }

  @Override
  public void whileRunning(Run run) throws IOException {
    requirePresence();
    inbox.applyTo(run);
    if (init != null) {
      init.job().enforceCpuTime(run);
    }
    sendOutput();
    if (wantsProgress() && System.nanoTime() - progressNanos >= PROGRESS_INTERVAL.toNanos()) {
      progressNanos = System.nanoTime();
      send(message("progress").put("reading", reading).set("usage", Results.describe(run.usage())));
    }
  }

  private void attend(Visit admitted) {
    try (admitted) {
      Init first = awaitInit(admitted);
      init = first;
      Duration inputWait = first.progress() ? services.capacity().inputWait() : Duration.ZERO;
      Request request = first.job().request().withInputWait(inputWait);
      Result result = admitted.run(request, this, this);
      sendOutput();
      if (result.status() == Status.CANCELLED
          && services.scheduler().draining()
          && !inbox.killed()) {
        throw Refusal.stopping();
      }
      ObjectNode exit = message("exit").put("stage", "run").setAll(first.job().ending(result));
      PistonSignal fatal = inbox.causeOf(result.exitCode());
      if (fatal != null && result.status() == Status.ERROR) {
        exit.putNull("code").put("signal", fatal.name()).put("status", "SG");
      }
      if (first.progress()) {
        exit.set("result", Results.describe(result).remove(List.of("stdout", "stderr")));
      }
      send(exit);
      close(4999, "Job Completed");
    } catch (Refusal refusal) {
      refuse(refusal);
    } catch (Violation violation) {
      close(violation.code, String.valueOf(violation.getMessage()));
    } catch (IOException clientLeft) {
      close(1001, "Going Away");
    }
  }

  private Init awaitInit(Visit admitted) throws IOException {
    long start = System.nanoTime();
    while (true) {
      requirePresence();
      Init received = inbox.init();
      if (received != null) {
        return received;
      }
      if (System.nanoTime() - start > INIT_TIME.toNanos()) {
        throw new Violation(4001, "Initialization Timeout");
      }
      admitted.requirePlace();
      admitted.tick();
    }
  }

  private boolean wantsProgress() {
    return init != null && init.progress();
  }

  private void requirePresence() throws EOFException {
    if (!socket.isOpen()) {
      throw new EOFException("the client has left");
    }
    inbox.check();
  }

  private void sendOutput() throws IOException {
    for (var piece = transcript.take(); piece != null; piece = transcript.take()) {
      String stream = piece.channel().name().toLowerCase(Locale.ROOT);
      send(message("data").put("stream", stream).put("data", piece.text()));
    }
  }

  private void send(ObjectNode message) throws IOException {
    var sent = new Callback.Completable();
    socket.sendText(message.toString(), sent);
    try {
      sent.join();
    } catch (CompletionException failed) {
      throw new IOException("the client has left", failed);
    }
  }

  private void refuse(Refusal refusal) {
    services.metrics().refused(refusal);
    ObjectNode error =
        message("error")
            .put("message", refusal.getMessage())
            .put("http_status", refusal.status().getCode());
    if (refusal.temporary()) {
      error.put("retry_after", Api.RETRY_AFTER_SECONDS);
    }
    socket.sendText(error.toString(), Callback.NOOP);
    close(4002, "Notified Error");
  }

  private void close(int code, String reason) {
    visit = null;
    socket.setMaxTextMessageSize(PLACELESS_MESSAGE_BYTES);
    socket.setMaxBinaryMessageSize(PLACELESS_MESSAGE_BYTES);
    socket.close(code, reason, Callback.NOOP);
    services.connections().closeAfter(connection, CLOSE_TIME);
  }

  private static ObjectNode message(String type) {
    return Fields.newObject().put("type", type);
  }
}
