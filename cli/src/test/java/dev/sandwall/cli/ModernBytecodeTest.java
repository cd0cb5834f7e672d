package dev.sandwall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class ModernBytecodeTest {
  @Test
  void everyClassOfPicocliIsThenModernAndValid(@TempDir Path folder) throws Exception {
    Path original =
        Path.of(CommandLine.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Path jar = Files.copy(original, folder.resolve("picocli.jar"));
    ModernBytecode.main(new String[] {jar.toString()});
    try (var archive = FileSystems.newFileSystem(jar);
        var entries = Files.list(archive.getPath("/picocli"))) {
      List<Path> classes = entries.toList();
      assertThat(classes).hasSizeGreaterThan(100);
      for (Path entry : classes) {
        ClassModel model = ClassFile.of().parse(entry);
        assertThat(model.majorVersion()).isEqualTo(ClassFile.JAVA_8_VERSION);
        assertThat(ClassFile.of().verify(model)).isEmpty();
      }
    }
  }
}
