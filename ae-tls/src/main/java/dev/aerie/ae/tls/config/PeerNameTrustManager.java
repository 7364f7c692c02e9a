package dev.aerie.ae.tls.config;

import dev.aerie.ae.tls.x509.CertificateNames;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.X509TrustManager;

/** Accepts a chain that {@code delegate} trusts only if it names one of {@code expectedNames}. */
record PeerNameTrustManager(X509TrustManager delegate, List<String> expectedNames)
        implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType)
            throws CertificateException {
        delegate.checkClientTrusted(chain, authType);
        checkName(chain[0]);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType)
            throws CertificateException {
        delegate.checkServerTrusted(chain, authType);
        checkName(chain[0]);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return delegate.getAcceptedIssuers();
    }

    private void checkName(X509Certificate certificate) throws CertificateException {
        List<String> names = CertificateNames.getHostNames(certificate);
        if (names.stream()
                .noneMatch(name ->
                        expectedNames.stream()
                                .anyMatch(expected ->
                                        CertificateNames.matchesHostName(name, expected)))) {
            throw new CertificateException(
                    "The peer's certificate names " + names + ", expected one of " + expectedNames);
        }
    }
}
