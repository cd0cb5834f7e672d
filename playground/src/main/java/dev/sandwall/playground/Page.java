package dev.sandwall.playground;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.javalin.http.Context;
import io.javalin.http.Header;
import io.javalin.http.HttpStatus;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** The page and its files, from the jar. Each is read and compressed once. */
final class Page {
  private static final Pattern PLAIN_PATH = Pattern.compile("[\\w/-]+\\.[a-z]+");
  private static final Map<String, String> TYPES =
      Map.of(
          "js", "text/javascript; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "svg", "image/svg+xml",
          "json", "application/json");

  // The import map and CodeMirror's styles are inline, and pass by the nonce. With Trusted Types on
  // and no policy allowed, no string can become markup or code.
  private static final String POLICY =
      "default-src 'none'; script-src 'self' 'nonce-NONCE'; style-src 'self' 'nonce-NONCE';"
          + " img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none';"
          + " frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

  private final SecureRandom random = new SecureRandom();
  private final Map<String, Asset> assets = new ConcurrentHashMap<>();
  private final String html;

  Page() {
    byte[] index = read("/index.html");
    if (index == null) {
      throw new IllegalStateException("the jar lacks the page");
    }
    html = new String(index, UTF_8);
  }

  void serveIndex(Context request) {
    byte[] secret = new byte[18];
    random.nextBytes(secret);
    String nonce = Base64.getEncoder().encodeToString(secret);
    request
        .header(Header.CONTENT_SECURITY_POLICY, POLICY.replace("NONCE", nonce))
        .contentType("text/html; charset=utf-8")
        .result(html.replace("NONCE", nonce).getBytes(UTF_8));
  }

  void serveFile(Context request) {
    String path = request.path();
    String type = TYPES.get(path.substring(path.lastIndexOf('.') + 1));
    boolean plain = type != null && PLAIN_PATH.matcher(path).matches() && !path.contains("//");
    Asset asset = plain ? assets.computeIfAbsent(path, Asset::load) : null;
    if (type == null || asset == null) {
      throw Refusal.notFound(path);
    }
    request.header(Header.CACHE_CONTROL, "no-cache").header(Header.VARY, Header.ACCEPT_ENCODING);
    request.header(Header.ETAG, asset.tag).contentType(type);
    String encodings = request.header(Header.ACCEPT_ENCODING);
    if (asset.tag.equals(request.header(Header.IF_NONE_MATCH))) {
      request.status(HttpStatus.NOT_MODIFIED);
    } else if (encodings != null && encodings.contains("gzip")) {
      request.header(Header.CONTENT_ENCODING, "gzip").result(asset.compressed);
    } else {
      request.result(asset.content);
    }
  }

  private static byte @Nullable [] read(String path) {
    try (InputStream in = Page.class.getResourceAsStream("page" + path)) {
      return in == null ? null : in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static final class Asset {
    final byte[] content;
    final byte[] compressed;
    final String tag;

    Asset(byte[] content) {
      this.content = content;
      var buffer = new ByteArrayOutputStream();
      try (var gzip = new GZIPOutputStream(buffer)) {
        gzip.write(content);
      } catch (IOException impossible) {
        throw new UncheckedIOException(impossible);
      }
      compressed = buffer.toByteArray();
      var checksum = new CRC32();
      checksum.update(content);
      tag = "W/\"%x-%x\"".formatted(content.length, checksum.getValue());
    }

    static @Nullable Asset load(String path) {
      byte[] content = read(path);
      return content == null ? null : new Asset(content);
    }
  }
}
