package dev.rondel.server.security;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.Words;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.net.InetAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The users, groups, sources and grants of a cluster. An edit works on a copy decoded for it, and throws
 * IllegalArgumentException to refuse; the policy in force is never edited.
 */
public final class Policy {
    /** Logs in by certificate from anywhere and may do everything. No edit touches it, so none locks operators out. */
    public static final String ROOT = "root";

    /** Stands for every user, in sources and grants. */
    public static final String ALL = "all";

    private static final int FORMAT = 1;

    /** Each edit puts the whole policy in the metadata log, which every node keeps. */
    private static final int MAX_BYTES = 128 << 10;

    private final SortedMap<String, Role> roles = new TreeMap<>(Map.of(ALL, new Role(Role.Kind.GROUP)));
    private final List<Source> sources = new ArrayList<>();
    private List<String> ciphers = List.of();
    private boolean enabled = true;

    static Policy decode(@Nullable Bytes stored) {
        Policy policy = new Policy();
        if (stored == null) return policy;
        Decoder in = new Decoder(stored);
        in.format("the security policy", FORMAT);
        policy.enabled = in.bool();
        policy.ciphers = in.list(Decoder::text);
        try {
            policy.sources.addAll(in.list(Source::decode));
            for (int left = in.count(); left > 0; left--) policy.roles.put(in.text(), Role.decode(in));
        } catch (IllegalArgumentException unknown) {
            throw new MalformedException("the security policy cannot be read: " + unknown.getMessage());
        }
        return policy;
    }

    Bytes encode() {
        Encoder out = new Encoder().u8(FORMAT).bool(enabled);
        out.list(ciphers, (cipher, to) -> to.text(cipher)).list(sources, Source::encode);
        out.list(roles.entrySet(), (role, to) -> role.getValue().encode(to.text(role.getKey())));
        require(out.size() <= MAX_BYTES, "users and grants may take %d KB in all; grant to groups", MAX_BYTES >> 10);
        return out.toBytes();
    }

    public boolean isEnabled() {
        return enabled;
    }

    public void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    /** The suites for TLS 1.2, or none if the defaults are meant. */
    public List<String> ciphers() {
        return ciphers;
    }

    public void setCiphers(List<String> ciphers) {
        this.ciphers = ciphers;
    }

    public List<Source> sources() {
        return List.copyOf(sources);
    }

    public SortedMap<String, Role> roles(Role.Kind kind) {
        SortedMap<String, Role> found = new TreeMap<>(roles);
        found.values().removeIf(role -> role.kind != kind);
        found.remove(ALL);
        return found;
    }

    /** A name that goes in a certificate, a file's name, a comma list and HTTP's Basic header as it is. */
    public static String checkedName(String name) {
        require(
                name.matches("\\w[\\w.@-]{0,63}"),
                "'%s' is not a name; use up to 64 letters, digits and _ . @ -",
                Words.shown(name));
        return name;
    }

    public void add(Role.Kind kind, String name) {
        require(!checkedName(name).equals(ROOT) && !name.equals(ALL), "the name '%s' is reserved", name);
        require(roles.putIfAbsent(name, new Role(kind)) == null, "a user or group named '%s' exists already", name);
    }

    public void remove(Role.Kind kind, String name) {
        role(kind, name);
        roles.remove(name);
        roles.values().forEach(role -> role.groups.remove(name));
        sources.removeIf(source -> source.user().equals(name));
    }

    public void setPasswordHash(String user, String hash) {
        role(Role.Kind.USER, user).passwordHash = hash;
    }

    public void setGroups(Role.Kind kind, String name, List<String> groups) {
        Role member = role(kind, name);
        for (String group : groups) {
            role(Role.Kind.GROUP, group);
            require(!lineage(group).containsKey(name), "'%s' would be a member of itself", name);
        }
        member.groups.clear();
        member.groups.addAll(groups);
    }

    /** Replaces any source of the same user and network. */
    public void addSource(Source source) {
        if (!source.user().equals(ALL)) role(Role.Kind.USER, source.user());
        dropSource(source.user(), source.network());
        sources.add(source);
    }

    public void removeSource(String user, Network network) {
        require(dropSource(user, network), "'%s' has no source for %s", Words.shown(user), network);
    }

    private boolean dropSource(String user, Network network) {
        return sources.removeIf(
                source -> source.user().equals(user) && source.network().equals(network));
    }

    public void grant(String name, Grant grant) {
        role(name).grants.add(grant);
    }

    /** Refuses what was not granted in these very terms, lest an operator believe that a wider grant has shrunk. */
    public void revoke(String name, Grant grant) {
        require(
                role(name).grants.remove(grant),
                "'%s' has no grant of its own of %s on %s; see: security print-grants %1$s",
                name,
                grant.permission(),
                grant.scope());
    }

    /** The role, and all whose grants it inherits. */
    public Map<String, Role> lineage(String name) {
        Map<String, Role> found = new LinkedHashMap<>();
        Deque<String> unseen = new ArrayDeque<>(List.of(name, ALL));
        while (!unseen.isEmpty()) {
            String next = unseen.remove();
            Role role = role(next);
            if (found.put(next, role) == null) unseen.addAll(role.groups);
        }
        return found;
    }

    Set<Grant> grantsOf(String user) {
        Stream<Grant> grants = user.equals(ROOT)
                ? Stream.of(Permission.values()).map(permission -> new Grant(permission, null, null))
                : lineage(user).values().stream().flatMap(role -> role.grants.stream());
        return grants.collect(Collectors.toSet());
    }

    /** What a login must show. The hash is empty unless the method is by password and the user has one. */
    record Proof(Source.Method method, String passwordHash) {}

    /** Null if there is no such user, or no source for the user at that address. */
    @Nullable
    Proof proofFor(String user, InetAddress from) {
        if (user.equals(ROOT)) return new Proof(Source.Method.CERTIFICATE, "");
        Role role = roles.get(user);
        if (role == null || role.kind != Role.Kind.USER) return null;
        return sources.stream()
                .filter(source -> source.user().equals(user) || source.user().equals(ALL))
                .filter(source -> source.network().contains(from))
                .max(Source.PRECEDENCE)
                .map(Source::method)
                .map(method -> new Proof(method, method == Source.Method.PASSWORD ? role.passwordHash : ""))
                .orElse(null);
    }

    private Role role(Role.Kind kind, String name) {
        Role role = role(name);
        require(role.kind == kind && !name.equals(ALL), "'%s' is not a %s", name, kind);
        return role;
    }

    private Role role(String name) {
        require(!name.equals(ROOT), "%s is built in: it logs in by certificate and has every permission", ROOT);
        require(roles.containsKey(name), "there is no user or group named '%s'", Words.shown(name));
        return requireNonNull(roles.get(name));
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is in a library that the product does not carry.
    private static void require(boolean condition, String complaint, Object... details) {
        if (!condition) throw new IllegalArgumentException(complaint.formatted(details));
    }
}
