package dev.aerie.redis.core.tls;

import dev.aerie.ae.tls.x509.CertificateNames;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.SettingException;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.api.setting.Syntax;
import dev.aerie.redis.core.access.AccessControl;
import dev.aerie.redis.core.client.Client;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;

/** Authenticates a TLS client as the ACL user that its certificate names. */
public final class CertificateUsers {
    private static final Syntax<String> FIELD_SYNTAX =
            (text, _) ->
                    Stream.of("CN", "URI", "off")
                            .filter(text::equalsIgnoreCase)
                            .findAny()
                            .orElseThrow(() ->
                                    new SettingException(
                                            "argument(s) must be one of the following: CN, URI, off"));

    private final AccessControl access;
    private final Setting<String> field;

    public CertificateUsers(AccessControl access, Settings settings) {
        this.access = access;
        field =
                Setting.of("tls-auth-clients-user", "off", FIELD_SYNTAX)
                        .summary(
                                "The field of a client's certificate that names its ACL user: CN, URI or off.")
                        .declareIn(settings);
    }

    /** Called after the handshake has verified {@code certificate}, before any command. */
    public void authenticate(Client client, X509Certificate certificate) {
        List<String> names =
                switch (field.get()) {
                    case "CN" -> CertificateNames.getCommonName(certificate);
                    case "URI" -> CertificateNames.getUris(certificate);
                    default -> List.of();
                };
        if (!names.isEmpty()) {
            access.authenticateByCertificate(client, names.stream().map(Bytes::of).toList());
        }
    }
}
