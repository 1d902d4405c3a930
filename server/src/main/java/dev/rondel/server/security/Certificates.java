package dev.rondel.server.security;

import dev.rondel.config.Words;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Makes a cluster's certificates in one directory, each as NAME.crt and NAME.key. It overwrites nothing. */
public final class Certificates {
    /** In a certificate's subject, the organisational unit that makes its holder a node. */
    static final String NODE_UNIT = "rondel-node";

    private static final String AUTHORITY = "ca";
    private static final Duration CLOCK_SKEW = Duration.ofHours(1);

    private final Path directory;
    private final Duration lifetime;

    public Certificates(Path directory, Duration lifetime) {
        this.directory = directory;
        this.lifetime = lifetime;
    }

    /** Returns the path of the certificate, as {@link #createNode} and {@link #createClient} do. */
    public Path createAuthority() throws IOException {
        Files.createDirectories(directory);
        return create(
                AUTHORITY,
                new X500Name("CN=Rondel CA"),
                Extension.create(Extension.basicConstraints, true, new BasicConstraints(0)),
                Extension.create(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign)));
    }

    /** The hosts are every name and address by which clients reach the node. */
    public Path createNode(String name, List<String> hosts) throws IOException {
        GeneralName[] names = hosts.stream().map(Certificates::hostName).toArray(GeneralName[]::new);
        return create(
                leafName(name),
                new X500NameBuilder()
                        .addRDN(BCStyle.OU, NODE_UNIT)
                        .addRDN(BCStyle.CN, name)
                        .build(),
                signing(),
                purposes(KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth),
                Extension.create(Extension.subjectAlternativeName, false, new GeneralNames(names)));
    }

    public Path createClient(String user) throws IOException {
        return create(
                leafName(user),
                new X500NameBuilder().addRDN(BCStyle.CN, user).build(),
                signing(),
                purposes(KeyPurposeId.id_kp_clientAuth));
    }

    private static String leafName(String name) {
        if (name.equals(AUTHORITY)) throw new IllegalArgumentException("the name 'ca' is the authority's");
        return Policy.checkedName(name);
    }

    private static GeneralName hostName(String host) {
        String bare = host.replaceAll("^\\[(.*)]$", "$1");
        if (NetUtil.isValidIpV4Address(bare) || NetUtil.isValidIpV6Address(bare))
            return new GeneralName(GeneralName.iPAddress, bare);
        if (host.matches("(\\*\\.)?[\\w.-]+")) return new GeneralName(GeneralName.dNSName, host);
        throw new IllegalArgumentException("'%s' is not a host name or an IP address".formatted(Words.shown(host)));
    }

    private static Extension signing() throws IOException {
        return Extension.create(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature));
    }

    private static Extension purposes(KeyPurposeId... purposes) throws IOException {
        return Extension.create(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes));
    }

    private Path create(String name, X500Name subject, Extension... extensions) throws IOException {
        Path certificate = directory.resolve(name + ".crt");
        Path key = directory.resolve(name + ".key");
        for (Path file : List.of(certificate, key)) {
            if (Files.exists(file)) throw new IOException(file + " exists already; move it away to make another");
        }
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
            generator.initialize(new ECGenParameterSpec("secp256r1"));
            KeyPair pair = generator.generateKeyPair();
            Issuer issuer = name.equals(AUTHORITY) ? new Issuer(subject, pair) : authority();
            byte[] signed = sign(issuer, subject, pair, extensions);
            Pem.write(key, "rw-------", "PRIVATE KEY", pair.getPrivate().getEncoded());
            Pem.write(certificate, "rw-r--r--", "CERTIFICATE", signed);
            return certificate;
        } catch (GeneralSecurityException | OperatorCreationException e) {
            throw new IOException("cannot make " + certificate + ": " + e.getMessage(), e);
        }
    }

    private record Issuer(X500Name name, KeyPair keys) {}

    private Issuer authority() throws IOException {
        Path file = directory.resolve(AUTHORITY + ".crt");
        if (!Files.exists(file)) throw new IOException("there is no " + file + "; make it with: rondel cert ca");
        X509Certificate certificate = Pem.certificates(file).getFirst();
        PrivateKey key = Pem.keyOf(certificate, directory.resolve(AUTHORITY + ".key"));
        return new Issuer(
                X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded()),
                new KeyPair(certificate.getPublicKey(), key));
    }

    @SuppressWarnings("JavaUtilDate") // The library takes nothing else.
    private byte[] sign(Issuer issuer, X500Name subject, KeyPair pair, Extension... extensions)
            throws GeneralSecurityException, IOException, OperatorCreationException {
        Instant now = Instant.now();
        X509v3CertificateBuilder builder = new JcaX509v3CertificateBuilder(
                issuer.name,
                new BigInteger(127, new SecureRandom()),
                Date.from(now.minus(CLOCK_SKEW)),
                Date.from(now.plus(lifetime)),
                subject,
                pair.getPublic());
        JcaX509ExtensionUtils ids = new JcaX509ExtensionUtils();
        builder.addExtension(Extension.subjectKeyIdentifier, false, ids.createSubjectKeyIdentifier(pair.getPublic()));
        builder.addExtension(
                Extension.authorityKeyIdentifier, false, ids.createAuthorityKeyIdentifier(issuer.keys.getPublic()));
        for (Extension extension : extensions) builder.addExtension(extension);
        PrivateKey key = issuer.keys.getPrivate();
        return builder.build(new JcaContentSignerBuilder(Pem.signatureAlgorithm(key)).build(key))
                .getEncoded();
    }
}
