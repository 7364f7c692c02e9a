package dev.aerie.redis.core.monitoring;

import dev.aerie.redis.core.client.Invocation;
import java.util.Arrays;
import java.util.stream.Stream;

/** The diagnostics that receive every call while they are on. Each call is then timed alone. */
public final class CallObservers {
    /** Receives each finished call, nested ones included. */
    @FunctionalInterface
    public interface Observer {
        void onCall(Invocation call, long nanos, long replyBytes);
    }

    private Observer[] observers = {};

    /** Adds or removes {@code observer}. An administrative command must call this to add one. */
    public void setEnabled(Observer observer, boolean isEnabled) {
        observers =
                Stream.concat(
                                Arrays.stream(observers).filter(each -> !each.equals(observer)),
                                isEnabled ? Stream.of(observer) : Stream.empty())
                        .toArray(Observer[]::new);
    }

    public boolean isActive() {
        return observers.length > 0;
    }

    public void notifyCall(Invocation call, long nanos, long replyBytes) {
        for (Observer observer : observers) {
            observer.onCall(call, nanos, replyBytes);
        }
    }
}
