package dev.aerie.ae.tls.x509;

import java.net.URI;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import javax.naming.NamingException;
import javax.naming.directory.Attribute;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;

/** Reads and matches the names in a certificate. A malformed name counts as absent. */
public final class CertificateNames {
    /** The tags of RFC 5280's GeneralName. */
    private static final int DNS_NAME = 2;

    private static final int URI = 6;

    private CertificateNames() {}

    /** Returns the first common name of the subject, in a list that is empty if there is none. */
    public static List<String> getCommonName(X509Certificate certificate) {
        try {
            for (Rdn rdn :
                    new LdapName(certificate.getSubjectX500Principal().getName()).getRdns()) {
                Attribute commonName = rdn.toAttributes().get("CN");
                if (commonName != null) {
                    return commonName.get() instanceof String name && !name.isEmpty()
                            ? List.of(name)
                            : List.of();
                }
            }
            return List.of();
        } catch (NamingException _) {
            return List.of();
        }
    }

    /** Returns the URIs among the subject's alternative names. */
    public static List<String> getUris(X509Certificate certificate) {
        try {
            return getAlternativeNames(certificate, URI);
        } catch (CertificateParsingException _) {
            return List.of();
        }
    }

    /** Returns the DNS names or, if there is none, the common name. */
    public static List<String> getHostNames(X509Certificate certificate)
            throws CertificateParsingException {
        List<String> dnsNames = getAlternativeNames(certificate, DNS_NAME);
        return dnsNames.isEmpty() ? getCommonName(certificate) : dnsNames;
    }

    private static List<String> getAlternativeNames(X509Certificate certificate, int tag)
            throws CertificateParsingException {
        Collection<List<?>> names = certificate.getSubjectAlternativeNames();
        return names == null
                ? List.of()
                : names.stream()
                        .filter(name -> name.getFirst().equals(tag))
                        .map(name -> (String) name.get(1))
                        .toList();
    }

    /**
     * Returns whether {@code certified}, a name in a certificate, matches {@code expected}, by
     * OpenSSL's rules. A wildcard in {@code certified} stands for one whole label before at least
     * two others, and an {@code expected} name with a leading dot for any subdomain.
     */
    public static boolean matchesHostName(String certified, String expected) {
        if (!certified.matches(
                "\\p{Graph}+")) { // outside ASCII, other letters could fold to the expected ones
            return false;
        }
        String name = certified.toLowerCase(Locale.ROOT);
        String host = expected.toLowerCase(Locale.ROOT);
        if (host.startsWith(".")) {
            return name.endsWith(host);
        }
        return name.equals(host)
                || (name.indexOf('.', 2) > 0
                        && name.equals(host.replaceFirst("^[a-z0-9-]+\\.", "*.")));
    }
}
