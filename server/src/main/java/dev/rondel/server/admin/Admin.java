package dev.rondel.server.admin;

import dev.rondel.config.InvalidPropsException;
import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Outcome;
import dev.rondel.ring.shell.Gossip;
import dev.rondel.server.security.Role;
import dev.rondel.server.security.Security;
import dev.rondel.txn.Transactions;
import dev.rondel.vnode.Database.Transfer;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs the commands of {@code rondel admin}. Used only on the loop. */
public final class Admin {
    private static final String NO_DISK = "this node has no store on disk";

    private final Cluster cluster;
    private final TypeReports types;
    private final RingReports ring;
    private final NodeReports node;
    private final MemberCommands members;
    private @Nullable Maintenance maintenance;
    private final DatasetCommands datasets;
    private SecurityCommands security;

    public Admin(
            Cluster cluster,
            Supplier<List<Transfer>> transfers,
            Supplier<? extends Map<String, Object>> stats,
            Supplier<List<Gossip.Member>> gossip,
            Supplier<Transactions> transactions) {
        this.cluster = cluster;
        this.security = new SecurityCommands(Security.off(cluster));
        this.types = new TypeReports(cluster);
        this.ring = new RingReports(cluster, gossip);
        this.members = new MemberCommands(cluster);
        this.datasets = new DatasetCommands(transactions);
        this.node = new NodeReports(cluster, transfers, stats);
    }

    /** Calls back exactly once, perhaps before returning. A mistake in the words is a result that is not ok. */
    public void run(List<String> words, Consumer<Result> done) {
        Action action;
        try {
            AdminCommand command = AdminCommand.of(words);
            action = actionOf(command, command.argumentsIn(words));
        } catch (IllegalArgumentException | InvalidPropsException mistake) {
            action = report(Result.error(String.valueOf(mistake.getMessage())));
        }
        action.run(done);
    }

    /** Gives the commands that need a node with a store on disk. */
    public void offer(Maintenance offered) {
        maintenance = offered;
    }

    public void offer(Security offered) {
        security = new SecurityCommands(offered);
    }

    /** Takes one step of a backup, restore or repair. */
    public void step(Bytes request, Reply<Bytes> reply) {
        if (maintenance == null) reply.failed(Failure.of(Failure.Reason.REFUSED, NO_DISK));
        else maintenance.steward().serve(request, reply);
    }

    private void compact(Consumer<Result> done) {
        if (maintenance == null) done.accept(Result.error(NO_DISK));
        else maintenance.compact(done);
    }

    interface Action {
        void run(Consumer<Result> done);
    }

    /** Reads the arguments, and changes nothing yet. */
    private Action actionOf(AdminCommand command, List<String> args) {
        String first = args.isEmpty() ? "" : args.get(0);
        return switch (command) {
            case TYPE_CREATE -> {
                PropOverrides props = args.size() > 1 ? Json.props(args.get(1)) : PropOverrides.NONE;
                yield change(reply -> cluster.createType(Bytes.utf8(first), props, reply), first + " created");
            }
            case TYPE_ACTIVATE ->
                change(reply -> cluster.activateType(Bytes.utf8(first), reply), first + " has been activated");
            case TYPE_UPDATE -> {
                PropOverrides props = Json.props(args.get(1));
                yield change(reply -> cluster.updateType(Bytes.utf8(first), props, reply), first + " updated");
            }
            case TYPE_STATUS -> report(types.status(first));
            case TYPE_LIST -> report(types.list());
            case DATASET_CREATE -> datasets.create(args);
            case DATASET_LIST -> report(datasets.list());
            case DATASET_DELETE -> datasets.delete(first);
            case DATASET_EXPORT -> report(Result.error("an export is made by the rondel command, from scans"));
            case JOIN -> {
                NodeId other = NodeId.parse(first);
                yield change(
                        reply -> cluster.join(other, reply),
                        "Success: staged join request for '%s' to '%s'".formatted(cluster.self(), other));
            }
            case LEAVE, REPLACE -> members.exit(args, false);
            case FORCE_REMOVE, FORCE_REPLACE -> members.exit(args, true);
            case RECOVER -> members.recover(args);
            case DOWN -> members.down(first);
            case TRANSFER_LIMIT -> members.transferLimit(args);
            case HANDOFF_SUMMARY -> report(members.handoffSummary());
            case PLAN -> cluster.state().hasStagedChanges() ? change(cluster::plan, ring::plan) : report(ring.plan());
            case COMMIT -> change(cluster::commit, "Cluster changes committed");
            case CLEAR -> change(cluster::clear, "Cleared staged cluster changes");
            case CLUSTER_STATUS -> report(ring.clusterStatus());
            case MEMBER_STATUS -> report(ring.memberStatus());
            case RING_STATUS -> report(ring.ringStatus());
            case RINGREADY -> report(ring.ringReady());
            case TRANSFERS -> report(node.transfers());
            case BACKUP, BACKUP_VERIFY, RESTORE, REPAIR ->
                report(Result.error("this is done by the rondel command, in steps"));
            case COMPACT -> this::compact;
            case STATUS -> report(node.status());
            case SECURITY_ENABLE -> security.setEnabled(true);
            case SECURITY_DISABLE -> security.setEnabled(false);
            case SECURITY_STATUS -> report(security.status());
            case SECURITY_CIPHERS -> security.ciphers(args);
            case SECURITY_ADD_USER -> security.define(Role.Kind.USER, true, args);
            case SECURITY_ALTER_USER -> security.define(Role.Kind.USER, false, args);
            case SECURITY_DEL_USER -> security.remove(Role.Kind.USER, first);
            case SECURITY_ADD_GROUP -> security.define(Role.Kind.GROUP, true, args);
            case SECURITY_ALTER_GROUP -> security.define(Role.Kind.GROUP, false, args);
            case SECURITY_DEL_GROUP -> security.remove(Role.Kind.GROUP, first);
            case SECURITY_ADD_SOURCE -> security.addSource(args);
            case SECURITY_DEL_SOURCE -> security.removeSource(args);
            case SECURITY_GRANT -> security.grant(true, args);
            case SECURITY_REVOKE -> security.grant(false, args);
            case SECURITY_PRINT_USERS -> report(security.roles(Role.Kind.USER));
            case SECURITY_PRINT_GROUPS -> report(security.roles(Role.Kind.GROUP));
            case SECURITY_PRINT_SOURCES -> report(security.sources());
            case SECURITY_PRINT_GRANTS -> report(security.grants(first));
            case WAIT_FOR_SERVICE -> report(node.service());
        };
    }

    private static Action report(Result result) {
        return done -> done.accept(result);
    }

    static Action change(Consumer<Consumer<Outcome>> request, String success) {
        return change(request, () -> Result.message(success));
    }

    static Action change(Consumer<Consumer<Outcome>> request, Supplier<Result> success) {
        return done -> request.accept(
                outcome -> done.accept(outcome.isDone() ? success.get() : Result.error(outcome.message())));
    }
}
