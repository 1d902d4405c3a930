package dev.rondel.server.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x500.RDN;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;
import org.jspecify.annotations.Nullable;

/** Certificates and keys in PEM files. */
final class Pem {
    private Pem() {}

    /** At least one. */
    static List<X509Certificate> certificates(Path file) throws IOException {
        List<X509Certificate> found = new ArrayList<>();
        try {
            for (Object object : objectsIn(file)) {
                if (object instanceof X509CertificateHolder holder)
                    found.add(new JcaX509CertificateConverter().getCertificate(holder));
            }
        } catch (CertificateException e) {
            throw new IOException(file + " holds a damaged certificate: " + e.getMessage(), e);
        }
        if (found.isEmpty()) throw new IOException(file + " holds no certificate in PEM form");
        return found;
    }

    static PrivateKey keyOf(X509Certificate certificate, Path file) throws IOException {
        for (Object object : objectsIn(file)) {
            Object inner = object instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : object;
            if (!(inner instanceof PrivateKeyInfo info)) continue;
            PrivateKey key = new JcaPEMKeyConverter().getPrivateKey(info);
            if (matches(key, certificate)) return key;
            throw new IOException(file + " is not the key of " + certificate.getSubjectX500Principal());
        }
        throw new IOException(file + " holds no unencrypted private key in PEM form");
    }

    static String signatureAlgorithm(PrivateKey key) {
        return switch (key.getAlgorithm()) {
            case "RSA" -> "SHA256withRSA";
            case "EC" -> "SHA256withECDSA";
            default -> key.getAlgorithm();
        };
    }

    /** Null unless the subject has exactly one such part. */
    static @Nullable String subjectPart(X509Certificate certificate, ASN1ObjectIdentifier part) {
        RDN[] found = X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded())
                .getRDNs(part);
        return found.length == 1 && !found[0].isMultiValued()
                ? found[0].getFirst().getValue().toString()
                : null;
    }

    /** The file must be new, and has its permissions from the moment it exists. */
    static void write(Path file, String permissions, String label, byte[] content) throws IOException {
        StringWriter text = new StringWriter();
        try (PemWriter writer = new PemWriter(text)) {
            writer.writeObject(new PemObject(label, content));
        }
        Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions)));
        Files.writeString(file, text.toString(), StandardOpenOption.SYNC);
    }

    private static boolean matches(PrivateKey key, X509Certificate certificate) {
        try {
            Signature signature = Signature.getInstance(signatureAlgorithm(key));
            signature.initSign(key);
            byte[] signed = signature.sign();
            signature.initVerify(certificate.getPublicKey());
            return signature.verify(signed);
        } catch (GeneralSecurityException ofAnotherKind) {
            return false;
        }
    }

    private static List<Object> objectsIn(Path file) throws IOException {
        if (!Files.isReadable(file)) throw new IOException("cannot read " + file);
        String text = new String(Files.readAllBytes(file), UTF_8).replace("\uFEFF", "");
        List<Object> objects = new ArrayList<>();
        try (PEMParser parser = new PEMParser(new StringReader(text))) {
            for (Object next = parser.readObject(); next != null; next = parser.readObject()) objects.add(next);
        } catch (IOException | IllegalStateException e) {
            throw new IOException(file + " is not sound PEM: " + e.getMessage(), e);
        }
        return objects;
    }
}
