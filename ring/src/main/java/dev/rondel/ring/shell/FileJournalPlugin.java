package dev.rondel.ring.shell;

import akka.actor.ActorRef;
import akka.dispatch.Futures;
import akka.persistence.AtomicWrite;
import akka.persistence.PersistentRepr;
import akka.persistence.journal.japi.AsyncWriteJournal;
import akka.serialization.Serialization;
import akka.serialization.SerializationExtension;
import akka.serialization.Serializer;
import akka.serialization.Serializers;
import com.typesafe.config.Config;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import scala.concurrent.Future;
import scala.jdk.javaapi.CollectionConverters;

/**
 * An akka-persistence journal in one {@link JournalFile}, for logs small enough to keep in memory. A record holds
 * one batch of changes, so a batch is atomic. Public because Akka makes it by name.
 */
public final class FileJournalPlugin extends AsyncWriteJournal {
    private static final int EVENT = 0;
    private static final int DELETION = 1;
    /** Akka's own id for plain bytes. Knowing it spares a node the loading of every serializer at start-up. */
    private static final int BYTE_ARRAY_SERIALIZER = 4;

    /** The events of one persistent actor. Akka reads them on other threads, hence the locks below. */
    private static final class History {
        final NavigableMap<Long, Bytes> events = new TreeMap<>();
        long highest;
    }

    private final Map<String, History> histories = new HashMap<>();
    private final Path path;
    private @Nullable JournalFile file;

    public FileJournalPlugin(Config config) {
        path = Path.of(config.getString("file"));
    }

    @Override
    public synchronized Future<Iterable<Optional<Exception>>> doAsyncWriteMessages(Iterable<AtomicWrite> writes) {
        List<Bytes> changes = new ArrayList<>();
        List<Optional<Exception>> rejections = new ArrayList<>();
        for (AtomicWrite write : writes) {
            try {
                changes.addAll(CollectionConverters.asJava(write.payload()).stream()
                        .map(this::encode)
                        .toList());
                rejections.add(Optional.empty());
            } catch (Exception unserializable) {
                rejections.add(Optional.of(unserializable));
            }
        }
        return withFile(opened -> {
            commit(opened, changes);
            return rejections;
        });
    }

    @Override
    public synchronized Future<Void> doAsyncDeleteMessagesTo(String persistenceId, long toSequenceNr) {
        return withFile(opened -> {
            commit(opened, List.of(change(DELETION, persistenceId, toSequenceNr).toBytes()));
            return null;
        });
    }

    @Override
    public synchronized Future<Void> doAsyncReplayMessages(
            String persistenceId, long from, long to, long max, Consumer<PersistentRepr> replay) {
        return withFile(opened -> {
            history(persistenceId).events.tailMap(from, true).entrySet().stream()
                    .takeWhile(event -> event.getKey() <= to)
                    .limit(max)
                    .forEach(event -> replay.accept(decode(persistenceId, event.getKey(), event.getValue())));
            return null;
        });
    }

    @Override
    public synchronized Future<Long> doAsyncReadHighestSequenceNr(String persistenceId, long from) {
        return withFile(opened -> history(persistenceId).highest);
    }

    @Override
    public synchronized void postStop() throws IOException {
        if (file != null) file.close();
    }

    private interface FileWork<T> {
        @Nullable
        T run(JournalFile opened) throws IOException;
    }

    /** Opens the file at first use, so that a failure reaches the persistent actor and not only the log. */
    private <T> Future<T> withFile(FileWork<T> work) {
        try {
            if (file == null) file = new JournalFile(path, this::apply);
            return Futures.successful(work.run(file));
        } catch (IOException failure) {
            return Futures.failed(failure);
        }
    }

    private void commit(JournalFile opened, List<Bytes> changes) throws IOException {
        Bytes record =
                new Encoder().list(changes, (change, out) -> out.bytes(change)).toBytes();
        opened.append(record);
        apply(record);
    }

    private void apply(Bytes record) {
        for (Bytes change : new Decoder(record).list(Decoder::bytes)) {
            Decoder in = new Decoder(change);
            int kind = in.u8();
            History history = history(in.text());
            long sequenceNr = in.varint();
            if (kind == DELETION) {
                history.events.headMap(sequenceNr, true).clear();
            } else {
                history.events.put(sequenceNr, in.rest());
                history.highest = Math.max(history.highest, sequenceNr);
            }
        }
    }

    private History history(String persistenceId) {
        return histories.computeIfAbsent(persistenceId, id -> new History());
    }

    private static Encoder change(int kind, String persistenceId, long sequenceNr) {
        return new Encoder().u8(kind).text(persistenceId).varint(sequenceNr);
    }

    private Bytes encode(PersistentRepr event) {
        Encoder out = change(EVENT, event.persistenceId(), event.sequenceNr());
        out.text(event.manifest()).text(event.writerUuid());
        Object payload = event.payload();
        if (payload instanceof byte[] bytes) {
            return out.varint(BYTE_ARRAY_SERIALIZER)
                    .text("")
                    .raw(Bytes.wrap(bytes))
                    .toBytes();
        }
        Serializer serializer = serialization().findSerializerFor(payload);
        out.varint(serializer.identifier()).text(Serializers.manifestFor(serializer, payload));
        return out.raw(Bytes.wrap(serialization().serialize(payload).get())).toBytes();
    }

    private PersistentRepr decode(String persistenceId, long sequenceNr, Bytes event) {
        Decoder in = new Decoder(event);
        String manifest = in.text();
        String writer = in.text();
        int serializer = (int) in.varint();
        String type = in.text();
        byte[] bytes = in.rest().toArray();
        Object payload = serializer == BYTE_ARRAY_SERIALIZER
                ? bytes
                : serialization().deserialize(bytes, serializer, type).get();
        return PersistentRepr.apply(payload, sequenceNr, persistenceId, manifest, false, ActorRef.noSender(), writer);
    }

    private Serialization serialization() {
        return SerializationExtension.get(context().system());
    }
}
