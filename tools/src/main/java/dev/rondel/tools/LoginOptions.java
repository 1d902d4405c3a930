package dev.rondel.tools;

import dev.rondel.pb.Login;
import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.JdkLoggerFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * A picocli mixin: how a command logs in to a cluster whose security is on. No option takes the password itself, as
 * every user of a machine can see a command's arguments.
 */
public final class LoginOptions {
    @Option(
            names = "--user",
            paramLabel = "NAME",
            defaultValue = "${env:RONDEL_USER}",
            description = "Log in over TLS as this user (RONDEL_USER): by password, or else by NAME.crt in --certs.")
    @Nullable
    String user;

    @Option(
            names = "--certs",
            paramLabel = "DIR",
            defaultValue = "${env:RONDEL_CERTS:-certs}",
            description = "Holds ca.crt, and any NAME.crt and NAME.key (RONDEL_CERTS, or ./certs).")
    Path certs = Path.of("certs");

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            description = "Its first line is the password (or set RONDEL_PASSWORD).")
    @Nullable
    Path passwordFile;

    /** Null if no user is named, which is right for a cluster whose security is off. */
    public @Nullable Login login() throws IOException {
        if (user == null) {
            if (passwordFile != null) throw CommandFailure.mistake("--password-file needs --user");
            return null;
        }
        Path authority = certs.resolve("ca.crt");
        if (!Files.isReadable(authority)) {
            throw CommandFailure.mistake(
                    "cannot read " + authority + ", the cluster's CA certificate; name its directory with --certs");
        }
        String password = passwordFile == null ? System.getenv("RONDEL_PASSWORD") : firstLine(passwordFile);
        Path certificate = certs.resolve(user + ".crt");
        return password == null && Files.exists(certificate)
                ? Login.withCertificate(user, certificate, certs.resolve(user + ".key"), authority)
                : Login.withPassword(user, Objects.requireNonNullElse(password, ""), authority);
    }

    /** Only a node sets Logback up. Elsewhere it would print Netty's debugging on standard output. */
    public static void quietenNetty() {
        InternalLoggerFactory.setDefaultFactory(JdkLoggerFactory.INSTANCE);
    }

    public static String firstLine(Path file) throws IOException {
        return Files.readString(file).lines().findFirst().orElse("").replaceFirst("^\\uFEFF", "");
    }
}
