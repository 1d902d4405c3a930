package dev.rondel.vnode.protocol;

import dev.rondel.config.SiblingRule;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.StoredObject;
import dev.rondel.vnode.local.ValueId;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** The objects of an immutable type. A key is the hash of its content, so any one copy that matches it is right. */
public final class Blobs {
    private final Parts parts;
    private final ReadRepair readRepair;

    Blobs(Parts parts, ReadRepair readRepair) {
        this.parts = parts;
        this.readRepair = readRepair;
    }

    /** The content's SHA-256, in lower-case hex. */
    public static Bytes keyOf(Bytes content) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(content.asBuffer());
            return Bytes.utf8(HexFormat.of().formatHex(digest.digest()));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }

    static void checkPut(Key key, Content content) {
        if (content.deleted()) return;
        Bytes right = keyOf(content.value());
        if (right.equals(key.name())) return;
        throw refusal(
                "a key must be the SHA-256 of its content, in lower-case hex; this content's is " + right.toUtf8());
    }

    static FailedException refusal(String why) {
        return new FailedException(Failure.of(Failure.Reason.REFUSED, "the bucket type is immutable, so " + why));
    }

    /** Takes the first replica that has the blob. If that does not settle it, every member is asked. */
    void get(Key key, ValueId id, ReadOptions asked, CausalContext atLeast, long deadline, Reply<StoredObject> reply) {
        ReadOptions first = new ReadOptions(
                asked.nVal(),
                1,
                asked.pr(),
                asked.nodeConfirms(),
                // Absence never ends the search, but it may count toward pr.
                asked.pr() > 0 && asked.notfoundOk(),
                false,
                asked.sloppy(),
                asked.timeoutMillis(),
                asked.atLeast(),
                asked.maxBytes());
        Reply<List<Read.Answer>> read = Reply.of(
                answers -> {
                    StoredObject blob = join(answers);
                    boolean heardAll = answers.size()
                            == parts.site().cluster().state().members().size();
                    if ((isLive(blob) || heardAll) && isSound(key, blob)) reply.ok(blob);
                    else search(key, id, answers, deadline, reply);
                },
                reply::failed);
        new Read(parts, readRepair, id, first, atLeast, deadline, read).start();
    }

    private void search(Key key, ValueId id, List<Read.Answer> earlier, long deadline, Reply<StoredObject> reply) {
        List<Read.Answer> sound = new ArrayList<>();
        Set<NodeId> wrong = new TreeSet<>();
        Predicate<Read.Answer> finds = answer -> {
            if (isSound(key, join(List.of(answer)))) sound.add(answer);
            else wrong.add(answer.node());
            return !sound.isEmpty() && isLive(join(sound));
        };
        if (earlier.stream().anyMatch(finds)) {
            reply.ok(join(sound));
            return;
        }
        new Census(parts, id, deadline, finds, (answers, failure) -> {
                    if (!sound.isEmpty() && isLive(join(sound))) reply.ok(join(sound));
                    else if (!wrong.isEmpty())
                        reply.failed(Failure.of(
                                Failure.Reason.UNAVAILABLE,
                                "the blob on " + wrong + " does not match its key; put it again"));
                    else if (failure != null) reply.failed(failure);
                    else reply.ok(join(sound));
                })
                .start();
    }

    /** Concurrent puts hold the same content, so one stands for all. It also outlives a delete that did not see it. */
    private static StoredObject join(List<Read.Answer> answers) {
        StoredObject all = Siblings.read(answers, SiblingRule.KEEP);
        return new StoredObject(
                all.vclock(),
                all.siblings().stream()
                        .reduce((older, newer) ->
                                newer.content().deleted() && !older.content().deleted() ? older : newer)
                        .stream()
                        .toList(),
                false);
    }

    private static boolean isLive(StoredObject blob) {
        return !blob.siblings().isEmpty() && !blob.siblings().get(0).content().deleted();
    }

    private static boolean isSound(Key key, StoredObject blob) {
        return !isLive(blob) || keyOf(blob.siblings().get(0).content().value()).equals(key.name());
    }
}
