package dev.rondel.tools.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rondel.client.Bucket;
import dev.rondel.client.RondelClient;
import dev.rondel.client.RondelException;
import dev.rondel.config.Endpoint;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.Login;
import dev.rondel.pb.Quorums;
import dev.rondel.pb.RpbBucketProps;
import dev.rondel.tools.CommandFailure;
import dev.rondel.tools.LoginOptions;
import dev.rondel.tools.NodeOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Copies buckets from a cluster that speaks Riak's protocol. */
@Command(
        name = "migrate",
        description = "Copy buckets from a live Riak-protocol cluster. If it stops, run it again to resume.",
        footerHeading = DataCommand.EXAMPLES,
        footer = {
            "  rondel migrate --from riak1:8087 notes sets/tags",
            "  rondel migrate --from riak1:8087 --type maps",
            "  rondel migrate --from riak1:8087 people --into plain/people"
        })
public final class MigrateCommand extends DataCommand {
    @Parameters(paramLabel = "BUCKET", description = BUCKET)
    List<String> bucketNames = new ArrayList<>();

    @Option(names = "--from", required = true, paramLabel = "HOST:PBPORT", description = "A node of the source.")
    String from = "";

    @Option(names = "--type", paramLabel = "TYPE", description = "Copy every bucket of this type.")
    List<String> types = new ArrayList<>();

    @Option(names = "--into", paramLabel = "BUCKET", description = "Copy the one bucket under this name.")
    @Nullable
    String into;

    @Option(
            names = "--state",
            paramLabel = "DIR",
            description = "Where progress is kept until the end (the current directory).")
    Path state = Path.of(".");

    @ArgGroup(exclusive = false)
    @Nullable
    SourceLogin sourceLogin;

    /** Apart from the target's, so that neither cluster is sent the other's password. */
    static final class SourceLogin {
        @Option(names = "--from-user", required = true, paramLabel = "NAME", description = "Log in to the source.")
        String user = "";

        @Option(
                names = "--from-password-file",
                required = true,
                paramLabel = "FILE",
                description = "Its first line is that user's password.")
        Path passwordFile = Path.of("");

        @Option(names = "--from-ca", required = true, paramLabel = "FILE", description = "The source's CA certificate.")
        Path authority = Path.of("");

        Login login() throws IOException {
            return Login.withPassword(user, LoginOptions.firstLine(passwordFile), authority);
        }
    }

    private record Copy(
            BucketName source, BucketName target, @Nullable DataType kind, boolean needsAllowMult, Path keys) {}

    @Override
    void run(RondelClient client, Output out) throws IOException, InterruptedException {
        if (bucketNames.isEmpty() && types.isEmpty()) throw mistake("name the buckets to copy, or a --type");
        if (into != null && (bucketNames.size() != 1 || !types.isEmpty()))
            throw mistake("--into needs exactly one bucket");
        Login login = sourceLogin == null ? null : sourceLogin.login();
        try (RiakSource source = new RiakSource(sourceNode().address(), node.timeout(), login)) {
            Set<BucketName> buckets = new LinkedHashSet<>(
                    bucketNames.stream().map(BucketName::parse).toList());
            for (String type : types) buckets.addAll(source.buckets(Text.argument(type)));
            List<Copy> copies =
                    buckets.stream().map(bucket -> plan(source, bucket, client)).toList();
            Files.createDirectories(state);
            out.heading("BUCKET", "KEYS");
            for (Copy copy : copies) {
                if (!Files.exists(copy.keys)) list(source, copy);
                // A primary that is down may hold a write of the last run, which would return as a second sibling.
                Bucket target = copy.target.in(client).with(options -> options.pr(Quorums.ALL));
                if (copy.needsAllowMult) {
                    target.setProperties(props -> props.setAllowMult(true));
                    note("set allow_mult = true on %s, as the source has it".formatted(copy.target));
                }
                long keys = copy(source, copy, new Loader(target));
                String name = copy.target.toString();
                out.either(Output.object().put("bucket", name).put("keys", keys), name, Long.toString(keys));
            }
            for (Copy copy : copies) Files.delete(copy.keys);
        }
    }

    /** Finds a bucket that cannot be copied before any is. */
    private Copy plan(RiakSource source, BucketName bucket, RondelClient client) {
        BucketName target = into == null ? bucket : BucketName.parse(into);
        if (target.equals(bucket) && sourceNode().equals(node.endpoint()))
            throw mistake(bucket + " would be copied onto itself; --from names the source, and --node the target");
        RpbBucketProps theirs = source.properties(bucket);
        DataType kind = Item.kindToCopy(bucket, theirs);
        RpbBucketProps ours;
        try {
            ours = target.in(client).properties();
            if (Item.kindIn(ours) != kind)
                throw refusal("its type must hold %ss, as the source's does"
                        .formatted(kind == null ? "object" : Text.word(kind)));
        } catch (RondelException | CommandFailure e) {
            throw failure("cannot copy into " + target + ": ", e);
        }
        // An untyped bucket has no type to get it from, and legacy counters need it.
        boolean needsAllowMult = target.isUntyped() && theirs.getAllowMult() && !ours.getAllowMult();
        String route = "%s %s %s %s".formatted(sourceNode(), bucket, node.endpoint(), target);
        Path keys = state.resolve("rondel-migrate-" + UUID.nameUUIDFromBytes(route.getBytes(UTF_8)) + ".keys");
        return new Copy(bucket, target, kind, needsAllowMult, keys);
    }

    private Endpoint sourceNode() {
        return NodeOptions.endpoint("--from", from);
    }

    private void list(RiakSource source, Copy copy) throws IOException, InterruptedException {
        String listed = "keys of " + copy.source + " listed";
        try (Progress progress = progress()) {
            KeyList.write(copy.keys, add -> source.keys(copy.source, add.andThen(key -> progress.advance(listed))));
        }
    }

    private long copy(RiakSource source, Copy copy, Loader loader) throws IOException {
        String bucket = copy.source.toString();
        try (KeyList keys = KeyList.open(copy.keys);
                Progress progress = progress();
                Lanes<Boolean> lanes = new Lanes<>(Lanes.READING_WIDTH, copied -> {
                    keys.advance();
                    progress.advance("keys of " + bucket + " copied");
                })) {
            LongConsumer resumed =
                    done -> note("resuming %s after %d keys, as %s says".formatted(bucket, done, copy.keys));
            keys.forEachLeft(
                    resumed,
                    key -> lanes.submit(key, bucket, () -> {
                        source.read(copy.source, key, copy.kind)
                                .peek(lanes::expectLike)
                                .forEach(loader::load);
                        return true;
                    }));
            lanes.finish();
            return keys.copied();
        }
    }
}
