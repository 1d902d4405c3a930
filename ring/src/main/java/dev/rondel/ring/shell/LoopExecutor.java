package dev.rondel.ring.shell;

import akka.actor.setup.Setup;
import akka.dispatch.DispatcherPrerequisites;
import akka.dispatch.ExecutorServiceConfigurator;
import akka.dispatch.ExecutorServiceFactory;
import com.typesafe.config.Config;
import dev.rondel.ring.Loop;
import java.util.List;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Lends the {@link Loop} to an Akka dispatcher. Public because Akka makes it by name. */
public final class LoopExecutor extends ExecutorServiceConfigurator {
    /** Carries the loop through the actor system's set-up, as configuration holds only text. */
    static final class Target extends Setup {
        private final Loop loop;

        Target(Loop loop) {
            this.loop = loop;
        }
    }

    private final Loop loop;

    public LoopExecutor(Config config, DispatcherPrerequisites prerequisites) {
        super(config, prerequisites);
        loop = prerequisites.settings().setup().get(Target.class).orElseThrow().loop;
    }

    @Override
    public ExecutorServiceFactory createExecutorServiceFactory(String id, ThreadFactory threads) {
        return Borrowed::new;
    }

    /** Akka shuts an idle dispatcher's executor down, which must not stop the loop. */
    private final class Borrowed extends AbstractExecutorService {
        private volatile boolean returned;

        @Override
        public void execute(Runnable task) {
            loop.execute(task);
        }

        @Override
        public void shutdown() {
            returned = true;
        }

        @Override
        public List<Runnable> shutdownNow() {
            shutdown();
            return List.of();
        }

        @Override
        public boolean isShutdown() {
            return returned;
        }

        @Override
        public boolean isTerminated() {
            return returned;
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) {
            return returned;
        }
    }
}
