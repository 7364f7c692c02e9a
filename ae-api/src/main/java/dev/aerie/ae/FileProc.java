package dev.aerie.ae;

/** Handles a socket that is ready. */
@FunctionalInterface
public interface FileProc {
    /**
     * Runs in every iteration for as long as the socket stays ready. Readiness is a hint: a read or
     * a write may still return 0.
     *
     * @throws Exception which is passed to the loop's error handler
     */
    void onReady(EventLoop loop, int handle) throws Exception;
}
