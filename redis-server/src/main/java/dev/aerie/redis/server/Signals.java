package dev.aerie.redis.server;

import dev.aerie.ae.EventLoop;
import dev.aerie.redis.core.shutdown.Shutdown;
import java.util.List;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/** Installs the handlers for SIGTERM, SIGINT and SIGHUP. The JVM itself ignores SIGPIPE. */
final class Signals {
    private Signals() {}

    static void forwardTo(Shutdown shutdown, EventLoop loop) {
        for (String name : List.of("TERM", "INT")) {
            var signal = new Signal(name);
            SignalHandler handler = _ -> forward("SIG" + name, shutdown, loop);
            if (Signal.handle(signal, handler) == SignalHandler.SIG_IGN) {
                // A shell's background jobs ignore SIGINT, and the JVM will not override that.
                Libc.restoreDefaultAction(signal.getNumber());
                Signal.handle(signal, handler);
            }
        }
        try {
            Signal.handle(new Signal("HUP"), SignalHandler.SIG_IGN);
        } catch (IllegalArgumentException _) {
            // Windows has no such signal.
        }
    }

    private static void forward(String name, Shutdown shutdown, EventLoop loop) {
        if (name.equals("SIGINT") && shutdown.forceExitIfSignalled()) {
            Runtime.getRuntime().halt(1);
        }
        loop.execute(() -> shutdown.onSignal(name));
    }
}
