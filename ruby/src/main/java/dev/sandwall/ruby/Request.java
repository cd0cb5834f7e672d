package dev.sandwall.ruby;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A script and what it is given. Immutable. A value that is not allowed throws
 * IllegalArgumentException, with a message fit to show to whoever gave it.
 */
public final class Request {
  /** The most that the script and the files beside it may hold together. */
  public static final int MAX_SOURCE_BYTES = 16 << 20;

  private static final int MAX_FILES = 1000;
  private static final int MAX_ARGUMENTS = 10_000;
  private static final int MAX_ARGUMENT_CHARACTERS = 1 << 20;
  private static final int MAX_NAME_BYTES = 255;

  private final String name;
  private final byte[] code;
  private final Map<String, byte[]> files;
  private final List<String> args;
  private final byte[] stdin;
  private final Limits limits;
  private final Duration inputWait;

  private Request(
      String name,
      byte[] code,
      Map<String, byte[]> files,
      List<String> args,
      byte[] stdin,
      Limits limits,
      Duration inputWait) {
    this.name = name;
    this.code = code;
    this.files = files;
    this.args = args;
    this.stdin = stdin;
    this.limits = limits;
    this.inputWait = inputWait;
  }

  /** A script named {@code main.rb}, with no input and the default limits. */
  public static Request of(String code) {
    return of(code.getBytes(UTF_8));
  }

  /** A script as its file holds it, so that a magic comment can name another encoding. */
  public static Request of(byte[] code) {
    requireSize(code.length);
    return new Request(
        "main.rb", code.clone(), Map.of(), List.of(), new byte[0], Limits.DEFAULT, Duration.ZERO);
  }

  /** Whether a script or file can have this name: a short relative path that stays in place. */
  public static boolean isValidName(String name) {
    String fenced = "/" + name + "/";
    return name.getBytes(UTF_8).length <= MAX_NAME_BYTES
        && name.chars().noneMatch(Character::isISOControl)
        && UTF_8.newEncoder().canEncode(name)
        && !fenced.contains("//")
        && !fenced.contains("/./")
        && !fenced.contains("/../");
  }

  /** The script's name in {@code $0}, {@code __FILE__} and backtraces. */
  public Request withName(String name) {
    requireFree(name);
    return new Request(name, code, files, args, stdin, limits, inputWait);
  }

  /** Adds a file beside the script, for {@code require_relative} or {@code File.read}. */
  public Request withFile(String path, byte[] content) {
    requireFree(path);
    requireApart(path, name);
    if (files.size() == MAX_FILES) {
      throw new IllegalArgumentException("a script can have at most " + MAX_FILES + " files");
    }
    var more = new LinkedHashMap<>(files);
    more.put(path, content.clone());
    requireSize(code.length + more.values().stream().mapToLong(file -> file.length).sum());
    return new Request(name, code, more, args, stdin, limits, inputWait);
  }

  public Request withArgs(List<String> args) {
    if (args.size() > MAX_ARGUMENTS
        || args.stream().mapToLong(String::length).sum() > MAX_ARGUMENT_CHARACTERS) {
      throw new IllegalArgumentException(
          "a script can have at most 10,000 arguments, of 1,048,576 characters in all");
    }
    return new Request(name, code, files, List.copyOf(args), stdin, limits, inputWait);
  }

  public Request withStdin(String stdin) {
    return withStdin(stdin.getBytes(UTF_8));
  }

  public Request withStdin(byte[] stdin) {
    return new Request(name, code, files, args, stdin.clone(), limits, inputWait);
  }

  public Request withLimits(Limits limits) {
    return new Request(name, code, files, args, stdin, limits, inputWait);
  }

  /**
   * Lets a person answer the script. While it idles on an open, empty stdin its clock stands still,
   * for at most this long in all. None by default.
   */
  public Request withInputWait(Duration inputWait) {
    if (inputWait.isNegative() || inputWait.compareTo(Duration.ofDays(1)) > 0) {
      throw new IllegalArgumentException("the wait for input must be between 0 and 24 h");
    }
    return new Request(name, code, files, args, stdin, limits, inputWait);
  }

  public Duration inputWait() {
    return inputWait;
  }

  public String name() {
    return name;
  }

  public List<String> args() {
    return args;
  }

  public Limits limits() {
    return limits;
  }

  byte[] stdin() {
    return stdin;
  }

  /** The script, then the other files. */
  Map<String, byte[]> sources() {
    var all = new LinkedHashMap<String, byte[]>();
    all.put(name, code);
    all.putAll(files);
    return all;
  }

  private void requireFree(String path) {
    if (!isValidName(path)) {
      throw new IllegalArgumentException(
          "a file's name must be a relative path of at most 255 bytes, such as lib/util.rb, with"
              + " no '.' or '..' part and no control character");
    }
    files.keySet().forEach(other -> requireApart(path, other));
  }

  private static void requireApart(String path, String other) {
    if (path.equals(other) || isInside(path, other) || isInside(other, path)) {
      throw new IllegalArgumentException("the files '" + path + "' and '" + other + "' collide");
    }
  }

  private static boolean isInside(String path, String folder) {
    return path.startsWith(folder) && path.startsWith("/", folder.length());
  }

  private static void requireSize(long bytes) {
    if (bytes > MAX_SOURCE_BYTES) {
      throw new IllegalArgumentException(
          "a script and its files can hold at most " + Quantities.formatSize(MAX_SOURCE_BYTES));
    }
  }
}
