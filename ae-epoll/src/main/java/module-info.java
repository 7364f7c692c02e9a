import org.jspecify.annotations.NullMarked;

/** The ae backend on epoll. */
@NullMarked
module dev.aerie.ae.epoll {
    requires static transitive org.jspecify;
    requires dev.aerie.ae.posix;

    provides dev.aerie.ae.spi.BackendProvider with
            dev.aerie.ae.epoll.EpollProvider;
}
