import org.jspecify.annotations.NullMarked;

/** The ae backend on java.nio, for every operating system. */
@NullMarked
module dev.aerie.ae.nio {
    requires static transitive org.jspecify;
    requires dev.aerie.ae;
    requires jdk.net;

    provides dev.aerie.ae.spi.BackendProvider with
            dev.aerie.ae.nio.NioProvider;
}
