import org.jspecify.annotations.NullMarked;

/** The event loop: file events, timers and the backend SPI. */
@NullMarked
module dev.aerie.ae {
    requires static transitive org.jspecify;
    requires org.jctools.core;

    exports dev.aerie.ae;
    exports dev.aerie.ae.spi;

    uses dev.aerie.ae.spi.BackendProvider;
}
