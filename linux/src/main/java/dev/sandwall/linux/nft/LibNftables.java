package dev.sandwall.linux.nft;

import dev.sandwall.linux.BackgroundCloser;
import dev.sandwall.linux.Descriptor;
import dev.sandwall.linux.Memory;
import dev.sandwall.linux.NativeFunction;
import dev.sandwall.linux.NativeLibrary;
import dev.sandwall.linux.Scratch;
import dev.sandwall.linux.socket.Socket;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;

/** The library behind the nft command. It acts on the calling thread's network namespace. */
public final class LibNftables {
  // nftables/libnftables.h
  public static final int OUTPUT_STATELESS = 1 << 2;
  public static final int OUTPUT_HANDLE = 1 << 3;

  private static final int LARGEST_BATCH = 1 << 30;
  private static final NativeLibrary LIBRARY = NativeLibrary.named("libnftables.so.1");
  private static final NativeFunction NEW = LIBRARY.function("nft_ctx_new");
  private static final NativeFunction FREE = LIBRARY.function("nft_ctx_free");
  private static final NativeFunction SET_FLAGS = LIBRARY.function("nft_ctx_output_set_flags");
  private static final NativeFunction BUFFER_OUTPUT = LIBRARY.function("nft_ctx_buffer_output");
  private static final NativeFunction BUFFER_ERROR = LIBRARY.function("nft_ctx_buffer_error");
  private static final NativeFunction OUTPUT = LIBRARY.function("nft_ctx_get_output_buffer");
  private static final NativeFunction ERROR = LIBRARY.function("nft_ctx_get_error_buffer");
  private static final NativeFunction RUN = LIBRARY.function("nft_run_cmd_from_filename");

  /**
   * What a script did.
   *
   * @param errors nft's own messages, in which the script is named {@code fileName}
   */
  public record Outcome(boolean succeeded, String output, String errors, String fileName) {}

  private LibNftables() {}

  /** Runs a script as "nft -f" does: all of it, or none. */
  public static Outcome run(String script, int outputFlags) {
    return run(script, outputFlags, BackgroundCloser::close);
  }

  /** Also hands over the script's socket. A table with "flags owner" ends when that closes. */
  public static Outcome run(String script, int outputFlags, Consumer<Descriptor> keeper) {
    // Errors give lines and columns only for a file, and the last line needs its end.
    try (var file = Descriptor.inMemory((script + "\n").getBytes(StandardCharsets.UTF_8))) {
      return runFile(file.path().toString(), outputFlags, keeper);
    }
  }

  // The library keeps global state, such as its cache of interface names.
  private static synchronized Outcome runFile(
      String name, int outputFlags, Consumer<Descriptor> keeper) {
    long context = NEW.call(0);
    Socket socket = null;
    try (var scratch = new Scratch()) {
      socket = socketOf(context);
      // In a user namespace the library may not force its buffer, and older ones try nothing else.
      socket.growSendBuffer(LARGEST_BATCH);
      SET_FLAGS.call(context, outputFlags);
      BUFFER_OUTPUT.call(context);
      BUFFER_ERROR.call(context);
      boolean succeeded = RUN.callInt(context, scratch.string(name)) == 0;
      return new Outcome(
          succeeded,
          Memory.stringAt(OUTPUT.call(context)),
          Memory.stringAt(ERROR.call(context)),
          name);
    } finally {
      FREE.call(context);
      if (socket != null) {
        // Ours is the last descriptor, so the wait for deleted rules happens outside the lock.
        keeper.accept(socket.descriptor());
      }
    }
  }

  // The library has no accessor. In every release struct nft_ctx starts with its mnl_socket, and
  // that with its descriptor.
  private static Socket socketOf(long context) {
    long mnlSocket = Memory.at(context, Long.BYTES).getLong(0);
    return new Socket(Descriptor.duplicate(Memory.at(mnlSocket, Integer.BYTES).getInt(0)));
  }
}
