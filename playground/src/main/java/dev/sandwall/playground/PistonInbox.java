package dev.sandwall.playground;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sandwall.ruby.Run;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a WebSocket client has asked for so far. Jetty's threads put messages in without waiting,
 * and the session's thread acts on them.
 */
final class PistonInbox {
  /**
   * @param progress whether the client wants the messages that Sandwall adds to the protocol
   */
  record Init(PistonJob job, boolean progress) {}

  /** The client broke the protocol, and is told so by one of Piston's close codes. */
  static final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int code;

    Violation(int code, String reason) {
      super(reason, null, false, false);
      this.code = code;
    }
  }

  private final Function<Fields, PistonJob> jobReader;
  private final long inputLimit;
  private final ByteArrayOutputStream input = new ByteArrayOutputStream();
  private long inputBytes;
  private boolean inputEnded;
  // As in the kernel, a signal that is waiting already counts once.
  private final SequencedSet<PistonSignal> waiting = new LinkedHashSet<>();
  private final Set<PistonSignal> delivered = EnumSet.noneOf(PistonSignal.class);
  private boolean feeding;
  private boolean killed;
  private @Nullable Init init;
  private @Nullable RuntimeException fault;

  PistonInbox(Function<Fields, PistonJob> jobReader, long inputLimit) {
    this.jobReader = jobReader;
    this.inputLimit = inputLimit;
  }

  synchronized void accept(byte[] json) {
    try {
      if (fault == null) {
        read(Fields.parse(json));
      }
    } catch (Refusal | Violation wrong) {
      fault = wrong;
    }
  }

  /** Throws the {@link Refusal} or {@link Violation} that a message has earned, if any. */
  synchronized void check() {
    if (fault != null) {
      throw fault;
    }
  }

  synchronized @Nullable Init init() {
    return init;
  }

  synchronized boolean killed() {
    return killed;
  }

  /** The client's signal that a script with this exit code died of, if any. */
  synchronized @Nullable PistonSignal causeOf(int exitCode) {
    return delivered.stream().filter(signal -> signal.explains(exitCode)).findFirst().orElse(null);
  }

  /** Hands the input and the signals so far to the script. Never waits. */
  synchronized void applyTo(Run run) {
    if (killed) {
      run.cancel();
    }
    deliverSignals(run);
    if (!feeding && (input.size() > 0 || inputEnded)) {
      feeding = true;
      Thread.startVirtualThread(() -> feed(run));
    }
  }

  /** On a thread of its own, since a write blocks while the script leaves much unread. */
  private void feed(Run run) {
    try {
      for (byte[] bytes = takeInput(run); bytes.length > 0; bytes = takeInput(run)) {
        run.stdin().write(bytes);
      }
    } catch (IOException closed) {
      // The script reads no more.
    }
  }

  private synchronized byte[] takeInput(Run run) {
    byte[] bytes = input.toByteArray();
    input.reset();
    if (bytes.length == 0 && inputEnded) {
      run.endInput();
    } else {
      feeding = bytes.length > 0;
    }
    return bytes;
  }

  /** Until the script has started they stay, for a later tick. */
  private void deliverSignals(Run run) {
    while (!waiting.isEmpty() && run.signal(waiting.getFirst().number)) {
      delivered.add(waiting.removeFirst());
    }
  }

  /** As in Piston, a message of an unknown type is ignored. */
  private void read(Fields message) {
    String type = message.text("type", "");
    if (init == null && Set.of("data", "signal", "eof").contains(type)) {
      throw new Violation(4003, "Not yet initialized");
    }
    switch (type) {
      case "init" -> {
        if (init != null) {
          throw new Violation(4000, "Already Initialized");
        }
        init = new Init(jobReader.apply(message), message.flag("progress"));
      }
      case "data" -> write(message);
      case "signal" -> signal(message.text("signal", ""));
      case "eof" -> inputEnded = true;
      default -> {}
    }
  }

  private void write(Fields message) {
    if (!message.text("stream", "").equals("stdin")) {
      throw new Violation(4004, "Can only write to stdin");
    }
    byte[] bytes = message.text("data").getBytes(UTF_8);
    inputBytes += bytes.length;
    if (inputBytes > inputLimit) {
      throw Refusal.tooLarge("the input", inputLimit);
    }
    if (!inputEnded) {
      input.writeBytes(bytes);
    }
  }

  private void signal(String name) {
    PistonSignal signal =
        PistonSignal.named(name).orElseThrow(() -> new Violation(4005, "Invalid signal"));
    if (signal == PistonSignal.SIGKILL) {
      killed = true;
    } else {
      waiting.add(signal);
    }
  }
}
