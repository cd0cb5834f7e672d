package dev.sandwall.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.regex.Pattern;

/** One kept-alive connection, as light as can be: it shares the cores with what it measures. */
final class PlaygroundClient implements AutoCloseable {
  private static final Pattern LENGTH = Pattern.compile("Content-Length: (\\d+)");

  private final Socket socket;
  private final InputStream in;

  /** Each number is another loopback address, and so another client to the server. */
  PlaygroundClient(int port, int number) throws IOException {
    socket =
        new Socket(
            InetAddress.ofLiteral("127.0.0.1"),
            port,
            InetAddress.ofLiteral("127.0.0." + number),
            0);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(120_000);
    in = new BufferedInputStream(socket.getInputStream());
  }

  /** The code must need no escaping in JSON. */
  void send(String code) throws IOException {
    String body = "{\"code\": \"" + code + "\"}";
    String head = "POST /api/run HTTP/1.1\r\nHost: localhost\r\nContent-Length: " + body.length();
    socket.getOutputStream().write((head + "\r\n\r\n" + body).getBytes(ISO_8859_1));
  }

  /** The response, head and body. */
  String receive() throws IOException {
    var response = new StringBuilder(readThrough("\r\n\r\n"));
    var length = LENGTH.matcher(response);
    if (length.find()) {
      return response + read(Integer.parseInt(length.group(1)));
    }
    int size;
    do {
      size = Integer.parseInt(readThrough("\r\n").strip(), 16);
      response.append(read(size));
      in.skipNBytes(2);
    } while (size > 0);
    return response.toString();
  }

  private String readThrough(String end) throws IOException {
    var text = new StringBuilder();
    while (text.indexOf(end, text.length() - end.length()) < 0) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException("the server hung up");
      }
      text.append((char) next);
    }
    return text.toString();
  }

  private String read(int bytes) throws IOException {
    return new String(in.readNBytes(bytes), ISO_8859_1);
  }

  void putsOne() throws IOException {
    send("puts 1");
    requirePrinted(receive(), 1);
  }

  static void requirePrinted(String response, int number) {
    if (!response.contains("\"status\":\"ok\"")
        || !response.contains("\"stdout\":\"" + number + "\\n\"")) {
      throw new IllegalStateException("expected " + number + " but got " + response);
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
