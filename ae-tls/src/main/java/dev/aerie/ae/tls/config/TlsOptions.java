package dev.aerie.ae.tls.config;

import dev.aerie.ae.tls.TlsIdentity;
import java.security.cert.X509Certificate;
import java.util.List;

/**
 * The configuration of a {@link TlsEngineFactory}.
 *
 * @param trustedCertificates the only trusted authorities; the JDK's own are never used
 * @param expectedPeerNames the host names of which another server's certificate must have one;
 *     empty if any will do
 * @param cipherSuites by their JDK names, in order of preference
 */
public record TlsOptions(
        TlsIdentity serverIdentity,
        TlsIdentity clientIdentity,
        List<X509Certificate> trustedCertificates,
        List<String> expectedPeerNames,
        List<String> protocols,
        List<String> cipherSuites,
        boolean prefersServerCiphers,
        SessionCache sessionCache) {
    /** The cache for session resumption. A {@code maxSize} of 0 is unlimited. */
    public record SessionCache(boolean enabled, int maxSize, int timeoutSeconds) {}
}
