import org.jspecify.annotations.NullMarked;

/** The ae backend on select. */
@NullMarked
module dev.aerie.ae.select {
    requires static transitive org.jspecify;
    requires dev.aerie.ae.posix;

    provides dev.aerie.ae.spi.BackendProvider with
            dev.aerie.ae.select.SelectProvider;
}
