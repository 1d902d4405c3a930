package dev.rondel.server.admin;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.admin.Admin.Action;
import dev.rondel.server.security.Grant;
import dev.rondel.server.security.Network;
import dev.rondel.server.security.NodeTls;
import dev.rondel.server.security.Permission;
import dev.rondel.server.security.Policy;
import dev.rondel.server.security.Role;
import dev.rondel.server.security.Security;
import dev.rondel.server.security.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The {@code security} commands. No message of theirs quotes an option, which might be a password. */
final class SecurityCommands {
    private final Security security;

    SecurityCommands(Security security) {
        this.security = security;
    }

    Result status() {
        String text = security.isOn() ? "Enabled" : "Disabled";
        if (security.isOn() && !security.policy().isEnabled())
            text += " on this node, which listens beyond loopback; disabled for the cluster";
        return Result.of(true, List.of(text), Map.of("enabled", security.isOn()));
    }

    Action setEnabled(boolean enabled) {
        if (!enabled && security.mustStayOn()) {
            throw new IllegalArgumentException(
                    "this node listens beyond loopback; to run it without security, start it with --insecure");
        }
        if (enabled) requireCertificates();
        return Admin.change(
                reply -> security.edit(policy -> policy.setEnabled(enabled), reply), enabled ? "Enabled" : "Disabled");
    }

    Action ciphers(List<String> args) {
        if (args.isEmpty()) {
            List<String> set = security.policy().ciphers();
            List<String> ciphers = set.isEmpty() ? NodeTls.DEFAULT_CIPHERS : set;
            return done -> done.accept(Result.of(true, ciphers, Map.of("ciphers", ciphers)));
        }
        List<String> ciphers = args.get(0).equals("default")
                ? List.of()
                : Stream.of(args.get(0).split("[:,]", -1))
                        .map(NodeTls::cipherNamed)
                        .toList();
        return edit(policy -> policy.setCiphers(ciphers), "Ciphers set");
    }

    Action define(Role.Kind kind, boolean isNew, List<String> args) {
        requireCertificates();
        String name = args.get(0);
        Map<String, String> options = options(kind, args.subList(1, args.size()));
        if (!isNew && options.isEmpty())
            throw new IllegalArgumentException("nothing to change; give an option, as NAME=VALUE");
        String password = options.get("password");
        String groups = options.get("groups");
        CompletableFuture<String> hashing =
                password == null ? CompletableFuture.completedFuture("") : security.hash(password);
        Function<String, Action> withHash = hash -> edit(
                policy -> {
                    if (isNew) policy.add(kind, name);
                    if (!hash.isEmpty()) policy.setPasswordHash(name, hash);
                    if (groups != null) policy.setGroups(kind, name, groups.isEmpty() ? List.of() : list(groups));
                },
                "%s %s %s".formatted(isNew ? "Added" : "Changed", kind, name));
        return done -> {
            var _ = hashing.whenComplete((hash, failure) -> {
                if (failure == null) withHash.apply(hash).run(done);
                else done.accept(Result.error("the password could not be hashed: " + failure));
            });
        };
    }

    private static Map<String, String> options(Role.Kind kind, List<String> words) {
        List<String> known = kind == Role.Kind.USER ? List.of("password", "groups") : List.of("groups");
        Map<String, String> options = new HashMap<>();
        for (String word : words) {
            String[] parts = word.split("=", 2);
            if (parts.length < 2 || !known.contains(parts[0]) || options.put(parts[0], parts[1]) != null) {
                throw new IllegalArgumentException(
                        "a %s's options, each given once, are: %s=...".formatted(kind, String.join("=... ", known)));
            }
        }
        return options;
    }

    Action remove(Role.Kind kind, String name) {
        return edit(policy -> policy.remove(kind, name), "Deleted %s %s".formatted(kind, name));
    }

    Action addSource(List<String> args) {
        Network network = Network.parse(args.get(1));
        Source.Method method = Source.Method.parse(args.get(2));
        return edit(
                policy -> list(args.get(0)).forEach(user -> policy.addSource(new Source(user, network, method))),
                "Successfully added source");
    }

    Action removeSource(List<String> args) {
        Network network = Network.parse(args.get(1));
        return edit(policy -> list(args.get(0)).forEach(user -> policy.removeSource(user, network)), "Deleted source");
    }

    /** The arguments are PERMS on TYPE [BUCKET] to NAMES, with "from" for "to" in a revocation. */
    Action grant(boolean giving, List<String> args) {
        String preposition = giving ? "to" : "from";
        if (!args.get(1).equals("on") || !args.get(args.size() - 2).equals(preposition))
            throw new IllegalArgumentException("write: PERMS on any|TYPE [BUCKET] %s NAMES".formatted(preposition));
        Bytes bucket = args.size() > 5 ? Bytes.utf8(args.get(3)) : null;
        Bytes type = bucket == null && args.get(2).equals("any") ? null : Bytes.utf8(args.get(2));
        List<Grant> grants = list(args.get(0)).stream()
                .map(word -> new Grant(Permission.parse(word), type, bucket))
                .toList();
        return edit(
                policy -> {
                    for (String name : list(args.getLast())) {
                        for (Grant grant : grants) {
                            if (giving) policy.grant(name, grant);
                            else policy.revoke(name, grant);
                        }
                    }
                },
                giving ? "Successfully granted" : "Successfully revoked");
    }

    Result roles(Role.Kind kind) {
        boolean users = kind == Role.Kind.USER;
        List<List<String>> rows = new ArrayList<>();
        security.policy().roles(kind).forEach((name, role) -> {
            String groups = String.join(",", role.groups());
            rows.add(users ? List.of(name, groups, role.hasPassword() ? "set" : "none") : List.of(name, groups));
        });
        return table(kind + "s", users ? List.of("user", "groups", "password") : List.of("group", "groups"), rows);
    }

    Result sources() {
        List<List<String>> rows = security.policy().sources().stream()
                .map(source -> List.of(
                        source.user(),
                        source.network().toString(),
                        source.method().toString()))
                .toList();
        return table("sources", List.of("user", "cidr", "method"), rows);
    }

    Result grants(String name) {
        List<List<String>> rows = new ArrayList<>();
        security.policy().lineage(name).forEach((holder, role) -> {
            for (Grant grant : role.grants())
                rows.add(List.of(grant.permission().toString(), grant.scope(), holder));
        });
        return table("grants", List.of("permission", "on", "through"), rows);
    }

    private static Result table(String title, List<String> columns, List<List<String>> rows) {
        List<List<String>> all =
                Stream.concat(Stream.of(columns), rows.stream()).toList();
        String format = IntStream.range(0, columns.size())
                .map(column -> all.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj(width -> "%-" + width + "s")
                .collect(Collectors.joining("  "));
        List<Map<String, String>> objects = rows.stream()
                .map(row -> IntStream.range(0, row.size()).boxed().collect(Collectors.toMap(columns::get, row::get)))
                .toList();
        return Result.of(
                true,
                all.stream()
                        .map(row -> format.formatted(row.toArray()).stripTrailing())
                        .toList(),
                Map.of(title, objects));
    }

    private Action edit(Consumer<Policy> edit, String success) {
        requireCertificates();
        return Admin.change(reply -> security.edit(edit, reply), success);
    }

    private void requireCertificates() {
        if (security.hasCertificates()) return;
        throw new IllegalArgumentException("this node has no certificates; make them with 'rondel cert', and restart "
                + "every node with ssl.certfile, ssl.keyfile and ssl.cacertfile set");
    }

    private static List<String> list(String commaSeparated) {
        return List.of(commaSeparated.split(",", -1));
    }
}
