package dev.aerie.redis.core.net;

import dev.aerie.ae.EventLoop;
import dev.aerie.ae.LoopOptions;
import dev.aerie.redis.api.Clock;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.log.Log;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;

/** Opens a server's event loop on the backend that the settings name. */
public final class EventLoops {
    private EventLoops() {}

    public static EventLoop open(Settings settings, Clock clock, Log log) throws IOException {
        String backend =
                Setting.ofText("ae-backend", "")
                        .with(Setting.Trait.IMMUTABLE)
                        .summary(
                                "The event loop's backend: io_uring, epoll, select or nio. If empty, the best that can run.")
                        .declareIn(settings)
                        .get();
        int spinMicros =
                Setting.ofInt("ae-spin-us", 10, 0, 1000)
                        .with(Setting.Trait.IMMUTABLE)
                        .summary(
                                "How many microseconds a busy server may poll before it sleeps. With 0 it saves processor time, and answers later.")
                        .declareIn(settings)
                        .get();
        EventLoop loop =
                EventLoop.open(
                        LoopOptions.defaults()
                                .withBackend(backend.isEmpty() ? null : backend)
                                .withSpin(Duration.of(spinMicros, ChronoUnit.MICROS))
                                .withClock(clock::nanoTime)
                                .withErrorHandler(
                                        error -> log.warning("An event handler failed", error)));
        loop.skippedBackends()
                .forEach(reason -> log.notice("Skipping an event loop backend: " + reason));
        log.notice("Event loop backend: " + loop.backendName());
        return loop;
    }
}
