import org.jspecify.annotations.NullMarked;

/**
 * The libc socket calls that the native ae backends share. This is the one module that needs {@code
 * --enable-native-access}, so it is exported only to those backends.
 */
@NullMarked
@SuppressWarnings("module") // The backends are compiled later.
module dev.aerie.ae.posix {
    requires static transitive org.jspecify;
    requires transitive dev.aerie.ae;

    exports dev.aerie.ae.posix to
            dev.aerie.ae.epoll,
            dev.aerie.ae.select,
            dev.aerie.ae.uring;
}
