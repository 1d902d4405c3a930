package dev.rondel.ring.shell;

import static org.assertj.core.api.Assertions.assertThat;

import akka.persistence.CapabilityFlag;
import akka.persistence.japi.journal.JavaJournalSpec;
import com.typesafe.config.ConfigFactory;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.scalatest.tools.Runner;

/** Runs Akka's compatibility kit for journals, which is a ScalaTest suite. */
class FileJournalPluginTest {
    @TempDir
    static Path directory;

    @SuppressWarnings("unchecked") // ScalaTest's traits reach Java with raw types.
    public static final class Kit extends JavaJournalSpec {
        public Kit() {
            super(ConfigFactory.parseMap(Map.of(
                            "rondel.journal.file",
                            directory.resolve("journal").toString(),
                            "akka.persistence.publish-plugin-commands",
                            true,
                            "akka.test.timefactor",
                            3))
                    .withFallback(Actors.config("local", Map.of())));
        }

        @Override
        public CapabilityFlag supportsRejectingNonSerializableObjects() {
            return CapabilityFlag.on();
        }

        @Override
        public CapabilityFlag supportsSerialization() {
            return CapabilityFlag.on();
        }
    }

    @Test
    void passesThePersistenceTck() {
        assertThat(Runner.run(new String[] {"-s", Kit.class.getName(), "-oW"})).isTrue();
    }
}
