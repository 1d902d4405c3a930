package dev.rondel.server.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.Errors;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.bouncycastle.crypto.digests.SHA256Digest;
import org.bouncycastle.crypto.generators.OpenBSDBCrypt;
import org.bouncycastle.crypto.macs.HMac;
import org.bouncycastle.crypto.params.KeyParameter;

/** Hashes and checks passwords with bcrypt, on one thread of its own. Called on the loop, and answers there. */
final class Passwords {
    private static final int COST = 10;
    private static final int SALT_BYTES = 16;

    /** bcrypt ignores what follows. */
    private static final int MAX_BYTES = 72;

    private static final int MAX_WAITING = 64;

    /** Matches nothing, and takes as long to check as a real hash: so timing does not tell which users exist. */
    private static final String DECOY = "$2y$" + COST + "$" + ".".repeat(53);

    private final Executor loop;
    private final SecureRandom random = new SecureRandom();
    private final HMac mac = new HMac(new SHA256Digest());
    private final Executor hasher = new ThreadPoolExecutor(
            0, 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), new DefaultThreadFactory("rondel-passwords", true));

    /** Checks under way and checks that passed, by a keyed digest of the hash and the password. */
    private final Map<Bytes, CompletableFuture<Boolean>> checks = new HashMap<>();

    private int waiting;

    Passwords(Executor loop) {
        this.loop = loop;
        mac.init(new KeyParameter(randomBytes(mac.getMacSize())));
    }

    CompletableFuture<String> hash(String password) {
        byte[] bytes = password.getBytes(UTF_8);
        if (!isUsable(bytes)) throw new IllegalArgumentException("a password takes 1 to " + MAX_BYTES + " bytes");
        return offLoop(() -> OpenBSDBCrypt.generate(bytes, randomBytes(SALT_BYTES), COST));
    }

    /** An empty hash matches nothing. */
    CompletableFuture<Boolean> check(String hash, byte[] password) {
        if (!isUsable(password)) return CompletableFuture.completedFuture(false);
        String against = hash.isEmpty() ? DECOY : hash;
        Bytes digest = digest(against.getBytes(UTF_8), password);
        CompletableFuture<Boolean> known = checks.get(digest);
        if (known != null) return known;
        if (waiting >= MAX_WAITING) return CompletableFuture.failedFuture(Errors.overload());
        waiting++;
        CompletableFuture<Boolean> check = offLoop(() -> OpenBSDBCrypt.checkPassword(against, password));
        checks.put(digest, check);
        return check.whenComplete((passed, _) -> {
            waiting--;
            if (!Boolean.TRUE.equals(passed)) checks.remove(digest);
        });
    }

    private static boolean isUsable(byte[] password) {
        return password.length > 0 && password.length <= MAX_BYTES;
    }

    private <T> CompletableFuture<T> offLoop(Supplier<T> slow) {
        return CompletableFuture.supplyAsync(slow, hasher).whenCompleteAsync((_, _) -> {}, loop);
    }

    private Bytes digest(byte[] hash, byte[] password) {
        mac.update(hash, 0, hash.length);
        mac.update(password, 0, password.length);
        byte[] digest = new byte[mac.getMacSize()];
        mac.doFinal(digest, 0);
        return Bytes.wrap(digest);
    }

    private byte[] randomBytes(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }
}
