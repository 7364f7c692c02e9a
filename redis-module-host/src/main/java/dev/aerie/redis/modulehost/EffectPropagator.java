package dev.aerie.redis.modulehost;

import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.propagation.EffectCapture;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.core.propagation.ValueSerializer;
import dev.aerie.redis.core.propagation.WriteCounter;
import dev.aerie.redis.log.Log;
import dev.aerie.redis.store.Store;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Propagates the calls of modules' commands as their effects, where an {@link EffectRecorder} says
 * so.
 */
final class EffectPropagator {
    /** The collaborators that all recorders share. */
    record Services(Store store, WriteCounter writeCounter, ValueSerializer serializer, Log log) {}

    private final Services services;
    private final Propagation propagation;
    private final IdentityHashMap<Invocation, EffectRecorder> recorders = new IdentityHashMap<>();

    EffectPropagator(Services services, Propagation propagation) {
        this.services = services;
        this.propagation = propagation;
    }

    /**
     * Returns the recorder of the running {@code call}, or null if nothing is propagated or the
     * call has declared its own effects. Its handler must end with {@link #finishCall}.
     */
    @Nullable EffectRecorder getRecorder(Invocation call) {
        if (!propagation.isActive() || !call.hasDefaultPropagation()) {
            return null;
        }
        return recorders.computeIfAbsent(call, _ -> new EffectRecorder(call, services));
    }

    /** Records that {@code call} depends on something that a replay does not have. */
    void markNondeterministic(Invocation call) {
        EffectRecorder recorder = getRecorder(call);
        if (recorder != null) {
            recorder.markNondeterministic();
        }
    }

    /** Returns the {@code handleCount} for {@link #finishCall}. */
    int getOpenHandleCount() {
        return services.store.getOpenHandleCount();
    }

    /** Called when the handler of {@code call} has returned or thrown. */
    void finishCall(Invocation call, int handleCount) {
        if (!recorders.isEmpty()) {
            EffectRecorder recorder = recorders.remove(call);
            if (recorder != null && recorder.mayNeedEffects() && call.hasDefaultPropagation()) {
                services.store.closeHandles(handleCount);
                propagateEffects(call, recorder);
            }
        }
    }

    private void propagateEffects(Invocation call, EffectRecorder recorder) {
        List<CapturedCommand> commands;
        try {
            commands = recorder.finish();
        } catch (OutOfMemoryError e) {
            propagation.reportGap();
            throw e;
        }
        if (commands == null || (commands.isEmpty() && !call.hasChangedKeys())) {
            return;
        }
        call.markPropagated();
        EffectCapture outer = call.getEffectCapture();
        for (CapturedCommand command : commands) {
            if (outer != null) {
                outer.addAsIs(command.database, command);
            } else {
                propagation.addAsIs(command.database, command);
            }
        }
    }
}
