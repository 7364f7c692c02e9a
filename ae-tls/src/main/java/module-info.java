import org.jspecify.annotations.NullMarked;

/** TLS for the servers and clients of ae-net, with SNI, ALPN and host name verification. */
@NullMarked
module dev.aerie.ae.tls {
    requires transitive dev.aerie.ae.net;
    requires java.naming;

    exports dev.aerie.ae.tls;
    exports dev.aerie.ae.tls.config to
            dev.aerie.redis.core;
    exports dev.aerie.ae.tls.x509 to
            dev.aerie.redis.cli,
            dev.aerie.redis.core;
}
