package dev.rondel.ring.shell;

import static java.util.Objects.requireNonNull;

import akka.actor.ActorRef;
import akka.actor.Props;
import akka.persistence.AbstractPersistentActor;
import akka.persistence.Recovery;
import akka.persistence.RecoveryCompleted;
import akka.persistence.SnapshotSelectionCriteria;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Journal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/** The {@link Journal} as a persistent actor on the loop, over {@link FileJournalPlugin}. */
public final class PersistentJournal implements Journal {
    private static final Logger LOG = LoggerFactory.getLogger(PersistentJournal.class);

    private record Append(Bytes event, Runnable whenDurable) {}

    private final ActorRef writer;
    private final List<Bytes> recovered;
    private final AtomicBoolean hasFailed = new AtomicBoolean();

    /** Waits until the file has been replayed, so call it off the loop. */
    public PersistentJournal(Actors actors) throws IOException {
        CompletableFuture<List<Bytes>> recovery = new CompletableFuture<>();
        writer = actors.spawn(Props.create(Writer.class, () -> new Writer(recovery, hasFailed)), "metadata");
        try {
            recovered = recovery.join();
        } catch (CompletionException failure) {
            throw new IOException(
                    "cannot open the metadata journal: "
                            + requireNonNull(failure.getCause()).getMessage(),
                    failure);
        }
    }

    @Override
    public List<Bytes> recovered() {
        return recovered;
    }

    @Override
    public void append(Bytes event, Runnable whenDurable) {
        writer.tell(new Append(event, whenDurable), ActorRef.noSender());
    }

    /** Whether a write has failed, so that no event will be durable again. */
    public boolean hasFailed() {
        return hasFailed.get();
    }

    private static final class Writer extends AbstractPersistentActor {
        private final CompletableFuture<List<Bytes>> recovery;
        private final AtomicBoolean hasFailed;
        private final List<Bytes> replayed = new ArrayList<>();

        Writer(CompletableFuture<List<Bytes>> recovery, AtomicBoolean hasFailed) {
            this.recovery = recovery;
            this.hasFailed = hasFailed;
        }

        @Override
        public String persistenceId() {
            return "metadata";
        }

        @Override
        public Recovery recovery() {
            return Recovery.create(SnapshotSelectionCriteria.none());
        }

        @Override
        public Receive createReceiveRecover() {
            return receiveBuilder()
                    .match(byte[].class, event -> replayed.add(Bytes.wrap(event)))
                    .match(RecoveryCompleted.class, done -> recovery.complete(List.copyOf(replayed)))
                    .build();
        }

        @Override
        public Receive createReceive() {
            return receiveBuilder().match(Append.class, this::append).build();
        }

        private void append(Append append) {
            persistAsync(append.event().toArray(), durable -> NettyLoop.runGuarded(append.whenDurable()));
        }

        @Override
        public void onRecoveryFailure(Throwable cause, Option<Object> event) {
            recovery.completeExceptionally(cause);
        }

        @Override
        public void onPersistFailure(Throwable cause, Object event, long sequenceNr) {
            hasFailed.set(true);
            LOG.error("Cannot write the metadata journal: {}. Mend the disk and restart the node", cause.toString());
        }
    }
}
