package dev.rondel.vnode.protocol;

import dev.rondel.crdt.DotKernel;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.Traversal;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.local.ValueId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a selection of a data type, given a quorum of its copies. Embedded copies came whole and are joined here. Of a
 * value stored by reference only summaries came: the fullest replica fetches the few deltas that the others have and it
 * lacks, then reads the selection alone, from one snapshot.
 */
final class Fetch {
    private final Parts parts;
    private final ValueId id;
    private final Kind kind;
    private final Selection selection;
    private final long deadline;
    private final Reply<Page> reply;

    Fetch(Parts parts, ValueId id, Kind kind, Selection selection, long deadline, Reply<Page> reply) {
        this.parts = parts;
        this.id = id;
        this.kind = kind;
        this.selection = selection;
        this.deadline = deadline;
        this.reply = reply;
    }

    void from(List<Read.Answer> answers) {
        if (answers.stream().allMatch(answer -> answer.copy().rows() != null)) readHere(Read.join(answers));
        else Fullest.catchUp(parts, id, answers, deadline, Reply.of(this::readAt, reply::failed));
    }

    private void readHere(DotKernel value) {
        Traversal traversal;
        try {
            traversal = new Traversal(value.rows(), kind, selection);
        } catch (RefusedException refusal) {
            reply.failed(Failure.of(refusal));
            return;
        }
        new Page.Rest() {
            @Override
            public void next(Reply<Page> reader) {
                Answers.Elements batch = Answers.Elements.next(traversal, value.context(), Sessions.NONE);
                reader.ok(page(batch, traversal.isDone() ? null : this));
            }

            @Override
            public void abandon() {}
        }.next(reply);
    }

    private void readAt(Replicas.Reader reader) {
        Request.Select select = new Request.Select(id.key(), kind, selection, reader.includes());
        parts.calls().call(reader.node(), id.partition(), select, deadline, pagesFrom(reader.node(), reply));
    }

    private Reply<Answers.Elements> pagesFrom(NodeId reader, Reply<Page> client) {
        return Reply.of(
                batch ->
                        client.ok(page(batch, batch.session() == Sessions.NONE ? null : rest(reader, batch.session()))),
                client::failed);
    }

    private Page.Rest rest(NodeId reader, long session) {
        return new Page.Rest() {
            @Override
            public void next(Reply<Page> client) {
                parts.calls()
                        .call(
                                reader,
                                id.partition(),
                                new Request.SelectMore(id.key(), session),
                                pagesFrom(reader, client));
            }

            @Override
            public void abandon() {
                parts.calls().tell(reader, id.partition(), new Request.Close(session));
            }
        };
    }

    private static Page page(Answers.Elements batch, Page.@Nullable Rest rest) {
        return new Page(
                Tokens.ofContext(batch.context()),
                batch.found(),
                batch.count(),
                batch.storedBytes(),
                batch.elements(),
                Tokens.ofContinuation(batch.continuation()),
                rest);
    }
}
