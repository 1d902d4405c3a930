package dev.rondel.txn.protocol;

import dev.rondel.config.BucketProps;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.NodeId;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Row;
import dev.rondel.txn.Scan;
import dev.rondel.txn.ScanPage;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.protocol.Tokens;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Fills one page of a scan, in as many rounds as that takes. */
final class Scanning {
    private static final int CONTINUATION_FORMAT = 16;

    /** A page that is still short after this many rounds is returned as it is. */
    private static final int MAX_ROUNDS = 32;

    private final Parts parts;
    private final Clock clock;
    private final Scan scan;
    private final long deadline;
    private final Reply<ScanPage> reply;
    private final BucketProps props;
    private final List<Bytes> prefixes;
    private final int wanted;
    private final List<Row> rows = new ArrayList<>();
    private long bytes;
    private int rounds;

    /** Throws a refusal if the scan is wrong in itself. */
    Scanning(Parts parts, Clock clock, Scan scan, long deadline, Reply<ScanPage> reply) {
        this.parts = parts;
        this.clock = clock;
        this.scan = scan;
        this.deadline = deadline;
        this.reply = reply;
        props = Checks.transactional(scan.bucket(), parts.state());
        if (scan.slice() < 0 || scan.slice() >= scan.slices()) {
            throw Checks.refusal(
                    "there is no slice %d of %d; slices are numbered from 0".formatted(scan.slice(), scan.slices()));
        }
        if (scan.maxResults() < 1) throw Checks.refusal("max_results must be at least 1");
        if (isLatest() && scan.since() != 0)
            throw Checks.refusal("the window latest takes no since; use between or through");
        prefixes = Settling.prefixes(scan.bucket(), scan.slice(), scan.slices(), parts.state());
        wanted = Math.min(scan.maxResults(), Scan.MAX_PAGE_ROWS);
    }

    void start() {
        clock.whenSet(reply, () -> {
            if (scan.continuation() != null) {
                read(continued(scan.continuation()));
                return;
            }
            clock.check("since", scan.since());
            if (scan.since() != 0) clock.checkWithinHistory(scan.bucket(), scan.since());
            if (scan.until() instanceof Moment.Now) {
                Settling.latest(
                        parts,
                        clock,
                        prefixes,
                        deadline,
                        Reply.of(time -> read(first(Math.max(time, scan.since()))), reply::failed));
                return;
            }
            long until = clock.timeOf(scan.until(), List.of(scan.bucket()));
            if (!isLatest()) clock.checkWithinHistory(scan.bucket(), until);
            if (scan.since() > until)
                throw Checks.refusal("since, %d, is after until, %d".formatted(scan.since(), until));
            read(first(until));
        });
    }

    private boolean isLatest() {
        return scan.window() == Scan.Window.LATEST;
    }

    private Range first(long until) {
        long earliest = Math.max(
                0,
                Math.max(
                        clock.wall() - Retention.history(props),
                        parts.retention().keptFrom(props)));
        long since = isLatest() ? until : scan.since() != 0 ? scan.since() : Math.min(earliest, until);
        return range(scan.start() == null ? Bytes.EMPTY : escaped(scan.start()), since, until);
    }

    private Range range(Bytes from, long since, long until) {
        Bytes to = scan.end() == null ? null : escaped(scan.end()).prefixEnd();
        return new Range(from, to, since, until, scan.window() != Scan.Window.BETWEEN, wanted + 1);
    }

    private static Bytes escaped(Bytes name) {
        return Address.escape(name, new Encoder()).toBytes();
    }

    private void read(Range range) {
        if (prefixes.isEmpty()) {
            reply.ok(new ScanPage(range.until(), rows, null));
            return;
        }
        new Round<Stretch>(parts, Group.ofAll(prefixes), Round.Reach.QUORUM, deadline, reply::failed) {
            @Override
            long bytesOf(Stretch answer) {
                return answer.items().stream()
                        .mapToLong(item -> item.version().value().length())
                        .sum();
            }

            @Override
            void check() {
                if (isLatest()) parts.retention().checkKept(scan.bucket(), props, range.until());
                else if (range.since() < parts.retention().keptFrom(props))
                    throw Checks.tooOld(scan.bucket(), props, range.since());
            }

            @Override
            Ask<Stretch> askOf(NodeId node) {
                return new Ask.ScanRange(state.epoch(), keptBy(node, prefixes, prefix -> prefix), range);
            }

            @Override
            void done() {
                Bytes next = take(answers.values(), range);
                boolean isFull = rows.size() == wanted || bytes >= Stretch.MAX_BYTES || ++rounds == MAX_ROUNDS;
                if (next != null && !isFull) read(range.rest(next, wanted - rows.size() + 1));
                else reply.ok(new ScanPage(range.until(), rows, next == null ? null : continuation(range, next)));
            }
        }.start();
    }

    /** Adds the rows up to where every stretch is complete, and gives the position to go on from, if there is one. */
    private @Nullable Bytes take(Collection<Stretch> stretches, Range range) {
        NavigableMap<Bytes, Version> merged = new TreeMap<>();
        Bytes next = null;
        for (Stretch stretch : stretches) {
            for (Stretch.Item item : stretch.items()) {
                merged.merge(
                        range.positionOf(item.escapedName(), item.version().time()), item.version(), Version::newer);
            }
            if (stretch.next() != null) next = next == null ? stretch.next() : Bytes.min(next, stretch.next());
        }
        for (Map.Entry<Bytes, Version> entry : (next == null ? merged : merged.headMap(next)).entrySet()) {
            Version version = entry.getValue();
            if (!version.isLive() && version.time() <= range.since()) continue;
            if (rows.size() == wanted || bytes >= Stretch.MAX_BYTES) return entry.getKey();
            rows.add(version.asRow(new Key(scan.bucket(), Address.unescape(Version.prefixOf(entry.getKey())))));
            bytes += (long) entry.getKey().length() + version.value().length();
        }
        return next;
    }

    private Bytes continuation(Range range, Bytes next) {
        return Tokens.seal(new Encoder()
                .u8(CONTINUATION_FORMAT)
                .fixed64(identity())
                .varint(range.since())
                .varint(range.until())
                .raw(next));
    }

    private Range continued(Bytes continuation) {
        try {
            Decoder in = new Decoder(Tokens.unseal(continuation, CONTINUATION_FORMAT));
            if (in.fixed64() != identity()) throw new MalformedException("it is for another bucket, window or slice");
            long since = in.varint();
            long until = in.varint();
            clock.check("the continuation's time", until);
            if (since < 0 || since > until) throw new MalformedException("its window is wrong");
            return range(in.rest(), since, until);
        } catch (MalformedException garbled) {
            throw Checks.refusal("the continuation is not from this scan: %s".formatted(garbled.getMessage()));
        }
    }

    private long identity() {
        Encoder out =
                new Encoder().text(scan.window().name()).varint(scan.slice()).varint(scan.slices());
        scan.bucket().encode(out);
        return out.toBytes().hash64();
    }
}
