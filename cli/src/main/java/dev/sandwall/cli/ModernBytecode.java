package dev.sandwall.cli;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassFileVersion;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * A step of the build: gives the Java 5 classes in a jar the stack maps and version of Java 8, and
 * changes no instruction. The JVM keeps older classes out of its start-up cache, and picocli's are.
 */
public final class ModernBytecode {
  private ModernBytecode() {}

  /** Rewrites each jar in place. Its classes must be on the class path. */
  public static void main(String[] jars) throws IOException {
    for (String jar : jars) {
      try (var archive = FileSystems.newFileSystem(Path.of(jar));
          Stream<Path> entries = Files.walk(archive.getPath("/"))) {
        for (Path entry : entries.filter(path -> path.toString().endsWith(".class")).toList()) {
          ClassModel model = ClassFile.of().parse(entry);
          if (model.majorVersion() < ClassFile.JAVA_6_VERSION) {
            Files.write(entry, upgrade(model));
          }
        }
      }
    }
  }

  private static byte[] upgrade(ClassModel model) {
    ClassTransform version =
        (builder, element) ->
            builder.with(
                element instanceof ClassFileVersion
                    ? ClassFileVersion.of(ClassFile.JAVA_8_VERSION, 0)
                    : element);
    // Only code that is rebuilt gets stack maps.
    return ClassFile.of(ClassFile.StackMapsOption.GENERATE_STACK_MAPS)
        .transformClass(
            model,
            version.andThen(ClassTransform.transformingMethodBodies(CodeTransform.ACCEPT_ALL)));
  }
}
