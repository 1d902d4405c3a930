package dev.rondel.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code bin/rondel}, through a link, in a small project whose java and mvn only say how they were called. */
class LauncherTest {
    @TempDir
    Path dir;

    private Path project;
    private Path source;
    private final Map<String, String> environment = new HashMap<>();

    private record Run(int exitCode, List<String> output) {}

    @BeforeEach
    void makeProject() throws IOException {
        project = dir.toRealPath().resolve("my project");
        script(project.resolve("bin/rondel"), Files.readString(Path.of("../bin/rondel")));
        Files.createSymbolicLink(dir.resolve("link"), Path.of("my project/bin/rondel"));
        source = Files.createDirectories(project.resolve("tools/src/main")).resolve("A.java");
        for (Path file : List.of(source, project.resolve("pom.xml"), project.resolve("tools/pom.xml"))) {
            Files.createFile(file);
        }
        script(dir.resolve("path/mvn"), "#!/bin/sh\necho mvn; mkdir -p tools/target; touch tools/target/rondel.jar");
        javaHas("jdk.compiler@25.0.3");
        environment.put("PATH", dir.resolve("path") + ":" + System.getenv("PATH"));
        environment.put("JAVA_HOME", dir.resolve("a jdk").toString());
    }

    private void javaHas(String module) throws IOException {
        script(
                dir.resolve("a jdk/bin/java"),
                "#!/bin/sh\nif [ $1 = --list-modules ]; then echo " + module + "; else printf '%s\\n' \"$@\"; fi");
    }

    private static void script(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.setPosixFilePermissions(Files.writeString(file, text), PosixFilePermissions.fromString("rwx------"));
    }

    private Run run(String... args) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder(dir.resolve("link").toString()).redirectErrorStream(true);
        builder.command().addAll(List.of(args));
        builder.environment().clear();
        builder.environment().putAll(environment);
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Run(process.waitFor(), output.lines().toList());
    }

    @Test
    void itBuildsOnlyWhenASourceIsNewer() throws Exception {
        Path jar = project.resolve("tools/target/rondel.jar");
        assertThat(run("start", "--dir", "a b").output())
                .contains("mvn")
                .endsWith(jar.toString(), "start", "--dir", "a b");
        assertThat(run("start").output()).doesNotContain("mvn");
        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(60)));
        assertThat(run("start").output()).contains("mvn");
    }

    @Test
    void inTheTarballItRunsTheJarAtTheTop() throws Exception {
        Files.createFile(project.resolve("rondel.jar"));
        assertThat(run("start").output())
                .doesNotContain("mvn")
                .endsWith(project.resolve("rondel.jar").toString(), "start");
    }

    @Test
    void theUsersOptionsWin() throws Exception {
        environment.put("RONDEL_JAVA_OPTS", "-Xmx8g  -XX:+UseG1GC");
        assertThat(run("start").output())
                .containsSubsequence("-Xmx1g", "-Xmx8g")
                .doesNotContain("-XX:+UseParallelGC");
        assertThat(run("dev").output()).doesNotContain("-Xmx8g");
    }

    @Test
    void aMissingOrOldJdkIsNamed() throws Exception {
        for (String module : List.of("jdk.compiler@21.0.2", "java.base@25")) {
            javaHas(module);
            Run run = run("dev");
            assertThat(run.exitCode()).isOne();
            assertThat(run.output()).singleElement().asString().contains("is not part of a JDK of version 25");
        }
        environment.put("JAVA_HOME", dir.toString());
        assertThat(run("dev").output()).singleElement().asString().contains("cannot find " + dir + "/bin/java");
    }

    @Test
    void aFailedBuildRunsNothing() throws Exception {
        script(dir.resolve("path/mvn"), "#!/bin/sh\nexit 1");
        assertThat(run("dev")).isEqualTo(new Run(1, List.of("rondel: building", "rondel: the build failed.")));
    }
}
