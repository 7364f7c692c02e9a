import org.jspecify.annotations.NullMarked;

/** The ae backend on io_uring. */
@NullMarked
module dev.aerie.ae.uring {
    requires static transitive org.jspecify;
    requires dev.aerie.ae.posix;

    provides dev.aerie.ae.spi.BackendProvider with
            dev.aerie.ae.uring.UringProvider;
}
