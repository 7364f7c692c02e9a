import org.jspecify.annotations.NullMarked;

/** TCP servers and clients on the event loop: buffered connections and back-pressure. */
@NullMarked
module dev.aerie.ae.net {
    requires transitive dev.aerie.ae;

    exports dev.aerie.ae.net;
    exports dev.aerie.ae.net.buffer;
}
