package dev.rondel.ring.shell;

import akka.actor.ActorRef;
import akka.actor.ActorSystem;
import akka.actor.BootstrapSetup;
import akka.actor.Props;
import akka.actor.setup.ActorSystemSetup;
import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.rondel.ring.Loop;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The node's local actor system. It has no network of its own, and its actors run on the {@link Loop}. */
public final class Actors implements AutoCloseable {
    private static final String LOOP_DISPATCHER = "rondel.loop-dispatcher";
    private static final long STOP_SECONDS = 20;

    private final ActorSystem system;

    /**
     * Takes about a second, so call it off the loop.
     *
     * @param journalFile where persistent actors keep their events
     */
    public Actors(Loop loop, Path journalFile) {
        BootstrapSetup bootstrap =
                BootstrapSetup.create(config("local", Map.of("rondel.journal.file", journalFile.toString())));
        system = ActorSystem.create("rondel", ActorSystemSetup.create(bootstrap, new LoopExecutor.Target(loop)));
    }

    /** Starts an actor on the loop. A message that the loop sends it is handled in the same turn. */
    public ActorRef spawn(Props props, String name) {
        return system.actorOf(props.withDispatcher(LOOP_DISPATCHER), name);
    }

    /** Waits for the actors to stop. Call it off the loop, while the loop still runs. */
    @Override
    public void close() {
        stop(system);
    }

    /** A section of {@code akka.conf}, over the section that all actor systems share. */
    static Config config(String section, Map<String, ?> overrides) {
        Config sections =
                ConfigFactory.parseResources(Actors.class, "akka.conf").resolve();
        return ConfigFactory.parseMap(overrides)
                .withFallback(sections.getConfig(section))
                .withFallback(sections.getConfig("shared"));
    }

    static void stop(ActorSystem system) {
        system.terminate();
        // Bounded, so that a stuck actor cannot keep the node from closing its store.
        system.getWhenTerminated()
                .toCompletableFuture()
                .orTimeout(STOP_SECONDS, TimeUnit.SECONDS)
                .join();
    }
}
