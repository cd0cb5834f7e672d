package dev.sandwall.linux;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A shared library of the system, opened when one of its functions is first called. */
public final class NativeLibrary {
  public static final NativeLibrary LIBC = new NativeLibrary(List.of());

  private final List<String> sonames;
  private @Nullable SymbolLookup symbols;

  private NativeLibrary(List<String> sonames) {
    this.sonames = sonames;
  }

  /** Distributions give some libraries different names: the first that opens is taken. */
  public static NativeLibrary named(String... sonames) {
    return new NativeLibrary(List.of(sonames));
  }

  /** Starts to link on another thread, so that a program's first call need not wait for it. */
  public static void linkAhead() {
    Thread.ofPlatform().name("sandwall-link").daemon().start(() -> Errno.describe(0));
  }

  public NativeFunction function(String name) {
    return new NativeFunction(this, name);
  }

  synchronized MemorySegment find(String name) {
    if (symbols == null) {
      symbols = sonames.isEmpty() ? Linker.nativeLinker().defaultLookup() : open();
    }
    return symbols.find(name).orElseThrow(() -> new MissingLibraryException(name));
  }

  @SuppressWarnings("restricted")
  private SymbolLookup open() {
    for (String soname : sonames) {
      try {
        return SymbolLookup.libraryLookup(soname, Arena.global());
      } catch (IllegalArgumentException absent) {
        // The next name may exist.
      }
    }
    // The loader gives no reason, and fails as well when no descriptor is left.
    Descriptor.requireSpare(1);
    throw new MissingLibraryException(sonames.getFirst());
  }
}
