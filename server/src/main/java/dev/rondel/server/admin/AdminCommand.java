package dev.rondel.server.admin;

import dev.rondel.config.Words;
import dev.rondel.server.security.Need;
import dev.rondel.server.security.Permission;
import java.util.List;
import java.util.stream.Stream;

/** The table of admin commands. The command line reads it too, to give help and refuse mistakes with no node. */
public enum AdminCommand {
    TYPE_CREATE("bucket-type create", "TYPE [JSON]", "Create a bucket type; JSON is '{\"props\":{...}}'."),
    TYPE_ACTIVATE("bucket-type activate", "TYPE", "Make a created type usable."),
    TYPE_UPDATE("bucket-type update", "TYPE JSON", "Change an active type's properties."),
    TYPE_STATUS("bucket-type status", "TYPE", "Show a type's state and properties."),
    TYPE_LIST("bucket-type list", "", "List the types."),
    DATASET_CREATE("dataset create", "NAME TYPE/BUCKET,... [TIME]", "Pin a snapshot of some buckets."),
    DATASET_LIST("dataset list", "", "List the datasets."),
    DATASET_DELETE("dataset delete", "NAME", "Let a dataset's versions go."),
    DATASET_EXPORT("dataset export", "NAME [FILE]", "Write a dataset as JSON Lines."),
    JOIN("cluster join", "NODE", "Stage this node's joining NODE's cluster."),
    LEAVE("cluster leave", "[NODE]", "Stage a member's leaving; by default this node's."),
    REPLACE("cluster replace", "OLD NEW", "Stage the joining NEW to take over from OLD."),
    FORCE_REMOVE("cluster force-remove", "NODE", "Stage a dead member's removal."),
    FORCE_REPLACE("cluster force-replace", "OLD NEW", "Stage the joining NEW to take a dead member's place."),
    PLAN("cluster plan", "", "Show the staged changes."),
    COMMIT("cluster commit", "", "Apply the plan last shown."),
    CLEAR("cluster clear", "", "Discard the staged changes."),
    RECOVER("cluster unsafe-recover-lost-majority", "[NODE,...]", "Go on for good without these members."),
    DOWN("down", "NODE", "Let changes proceed without an unreachable member."),
    TRANSFER_LIMIT("transfer-limit", "[NODE] [N]", "Show or set to how many nodes each sends at once."),
    HANDOFF_SUMMARY("handoff summary", "", "Show what every member has yet to send."),
    CLUSTER_STATUS("cluster status", "", "Show each member's state, availability and share."),
    MEMBER_STATUS("member-status", "", "Show each member's state and share of the ring."),
    RING_STATUS("ring-status", "", "Show pending moves and unreachable nodes."),
    RINGREADY("ringready", "", "Say whether all members agree on the ring."),
    TRANSFERS("transfers", "", "Show this node's waiting and running handoffs."),
    BACKUP_VERIFY("backup verify", "DIR [N]", "Check every byte of DIR's newest backup, or of number N."),
    BACKUP("backup", "DIR", "Add a backup of the cluster to DIR, on this machine."),
    RESTORE("restore", "DIR [N]", "Load DIR's newest backup, or number N, into a new cluster."),
    REPAIR("repair", "", "Scrub every member and make the replicas agree, now."),
    COMPACT("compact", "", "Reclaim all of this node's garbage, now."),
    STATUS("status", "", "Show this node's statistics."),
    SECURITY_ENABLE("security enable", "", "Demand logins."),
    SECURITY_DISABLE("security disable", "", "Stop demanding logins."),
    SECURITY_STATUS("security status", "", "Say whether logins are demanded."),
    SECURITY_CIPHERS("security ciphers", "[LIST]", "Show or set the cipher suites of TLS 1.2."),
    SECURITY_ADD_USER("security add-user", "USER [password=P] [groups=G,..]", "Add a user."),
    SECURITY_ALTER_USER("security alter-user", "USER [password=P] [groups=G,..]", "Change a user."),
    SECURITY_DEL_USER("security del-user", "USER", "Delete a user."),
    SECURITY_ADD_GROUP("security add-group", "GROUP [groups=G,..]", "Add a group."),
    SECURITY_ALTER_GROUP("security alter-group", "GROUP [groups=G,..]", "Change a group."),
    SECURITY_DEL_GROUP("security del-group", "GROUP", "Delete a group."),
    SECURITY_ADD_SOURCE("security add-source", "USERS CIDR METHOD", "Admit by trust, password or certificate."),
    SECURITY_DEL_SOURCE("security del-source", "USERS CIDR", "Delete a source."),
    SECURITY_GRANT("security grant", "PERMS on any|TYPE [BUCKET] to NAMES", "Give permissions."),
    SECURITY_REVOKE("security revoke", "PERMS on any|TYPE [BUCKET] from NAMES", "Take them back."),
    SECURITY_PRINT_USERS("security print-users", "", "List the users."),
    SECURITY_PRINT_GROUPS("security print-groups", "", "List the groups."),
    SECURITY_PRINT_SOURCES("security print-sources", "", "List the sources."),
    SECURITY_PRINT_GRANTS("security print-grants", "NAME", "List the grants of a user or group."),
    WAIT_FOR_SERVICE("wait-for-service", "[riak_kv]", "Wait until the node serves requests.");

    private final String phrase;
    private final String arguments;
    private final String purpose;

    AdminCommand(String phrase, String arguments, String purpose) {
        this.phrase = phrase;
        this.arguments = arguments;
        this.purpose = purpose;
    }

    /**
     * The command that the words call.
     *
     * @throws IllegalArgumentException if they call none, or give it the wrong number of arguments
     */
    public static AdminCommand of(List<String> words) {
        for (AdminCommand command : values()) {
            if (!command.isCalledBy(words)) continue;
            List<String> names = split(command.arguments);
            long required = names.stream().filter(name -> !name.startsWith("[")).count();
            int given = command.argumentsIn(words).size();
            if (given >= required && given <= names.size()) return command;
            throw new IllegalArgumentException("wrong number of arguments; write: " + command.synopsis());
        }
        List<String> phrases =
                Stream.of(values()).map(command -> command.phrase).toList();
        String typed = String.join(" ", words.subList(0, Math.min(2, words.size())));
        throw new IllegalArgumentException(
                "'%s' is not an admin command; %s".formatted(Words.shown(typed), Words.suggestion(typed, phrases)));
    }

    /** What a caller needs to run the words. Those that call no command only earn a refusal. */
    public static Need needOf(List<String> words) {
        try {
            return Need.of(of(words).permission());
        } catch (IllegalArgumentException mistake) {
            return Need.LOGIN;
        }
    }

    private Permission permission() {
        return switch (this) {
            case TYPE_STATUS,
                    TYPE_LIST,
                    DATASET_LIST,
                    DATASET_EXPORT,
                    HANDOFF_SUMMARY,
                    CLUSTER_STATUS,
                    MEMBER_STATUS,
                    RING_STATUS,
                    RINGREADY,
                    TRANSFERS,
                    STATUS,
                    WAIT_FOR_SERVICE -> Permission.STATUS;
            case TYPE_CREATE,
                    TYPE_ACTIVATE,
                    TYPE_UPDATE,
                    DATASET_CREATE,
                    DATASET_DELETE,
                    JOIN,
                    LEAVE,
                    REPLACE,
                    FORCE_REMOVE,
                    FORCE_REPLACE,
                    PLAN,
                    COMMIT,
                    CLEAR,
                    RECOVER,
                    DOWN,
                    TRANSFER_LIMIT,
                    COMPACT -> Permission.ADMIN;
            case BACKUP, BACKUP_VERIFY, RESTORE, REPAIR -> Permission.BACKUP;
            case SECURITY_ENABLE,
                    SECURITY_DISABLE,
                    SECURITY_STATUS,
                    SECURITY_CIPHERS,
                    SECURITY_ADD_USER,
                    SECURITY_ALTER_USER,
                    SECURITY_DEL_USER,
                    SECURITY_ADD_GROUP,
                    SECURITY_ALTER_GROUP,
                    SECURITY_DEL_GROUP,
                    SECURITY_ADD_SOURCE,
                    SECURITY_DEL_SOURCE,
                    SECURITY_GRANT,
                    SECURITY_REVOKE,
                    SECURITY_PRINT_USERS,
                    SECURITY_PRINT_GROUPS,
                    SECURITY_PRINT_SOURCES,
                    SECURITY_PRINT_GRANTS -> Permission.SECURITY;
        };
    }

    /** A line for each command. */
    public static List<String> help() {
        return Stream.of(values())
                .map(command -> "  %-35s %s".formatted(command.synopsis(), command.purpose))
                .toList();
    }

    public List<String> argumentsIn(List<String> words) {
        return words.subList(split(phrase).size(), words.size());
    }

    private boolean isCalledBy(List<String> words) {
        List<String> own = split(phrase);
        // Riak also takes member_status and the like.
        return words.stream()
                .limit(own.size())
                .map(word -> word.replace('_', '-'))
                .toList()
                .equals(own);
    }

    private String synopsis() {
        return (phrase + " " + arguments).strip();
    }

    private static List<String> split(String text) {
        return text.isEmpty() ? List.of() : List.of(text.split(" "));
    }
}
