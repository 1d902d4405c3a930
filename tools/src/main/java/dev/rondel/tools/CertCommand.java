package dev.rondel.tools;

import dev.rondel.server.security.Certificates;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** Makes the certificates that security needs. */
@Command(
        name = "cert",
        description = "Make certificates for a cluster and its clients.",
        footerHeading = "Examples:%n",
        footer = {"  rondel cert ca", "  rondel cert node db1 db1.example.com 10.0.0.1", "  rondel cert client root"})
final class CertCommand {
    private static final int MAX_DAYS = 36_500;

    private interface Making {
        Path make(Certificates certificates) throws IOException;
    }

    @Spec
    CommandSpec spec = CommandSpec.create();

    @Option(
            names = "--certs",
            paramLabel = "DIR",
            scope = ScopeType.INHERIT,
            defaultValue = "${env:RONDEL_CERTS:-certs}",
            description = "Where the files are (RONDEL_CERTS, or ./certs).")
    Path directory = Path.of("certs");

    @Option(
            names = "--days",
            paramLabel = "N",
            scope = ScopeType.INHERIT,
            description = "How long the certificate is valid (${DEFAULT-VALUE}).")
    int days = 3650;

    @Command(name = "ca", description = "Make the cluster's authority: ca.crt, and ca.key, which signs the rest.")
    void authority() throws IOException {
        make(Certificates::createAuthority);
    }

    @Command(name = "node", description = "Make a node's NAME.crt and NAME.key.")
    void node(
            @Parameters(index = "0", paramLabel = "NAME") String name,
            @Parameters(
                            index = "1..*",
                            arity = "1..*",
                            paramLabel = "HOST",
                            description = "Each name or address that clients dial.")
                    List<String> hosts)
            throws IOException {
        make(certificates -> certificates.createNode(name, hosts));
    }

    @Command(name = "client", description = "Make a user's USER.crt and USER.key. The user root may do everything.")
    void client(@Parameters(paramLabel = "USER") String user) throws IOException {
        make(certificates -> certificates.createClient(user));
    }

    private void make(Making making) throws IOException {
        if (days < 1 || days > MAX_DAYS) throw CommandFailure.mistake("--days takes 1 to " + MAX_DAYS);
        LoginOptions.quietenNetty();
        try {
            Path made = making.make(new Certificates(directory, Duration.ofDays(days)));
            spec.commandLine().getOut().println("Made " + made + " and its key");
        } catch (IllegalArgumentException mistake) {
            throw CommandFailure.mistake(String.valueOf(mistake.getMessage()));
        }
    }
}
