package dev.aerie.redis.core.client;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.core.propagation.UnitScope;
import org.jspecify.annotations.Nullable;

/** The call that the command thread is executing, if any. Only the processor changes it. */
public final class CallContext implements UnitScope {
    private @Nullable Client runningClient;
    private @Nullable Invocation current;

    /** Returns the client of the outermost running call. */
    public @Nullable Client runningClient() {
        return runningClient;
    }

    /** Returns the innermost running call. */
    public @Nullable Invocation current() {
        return current;
    }

    public void setRunningClient(@Nullable Client client) {
        runningClient = client;
    }

    public void setCurrent(@Nullable Invocation call) {
        current = call;
    }

    @Override
    public boolean isCommandRunning() {
        return current != null;
    }

    @Override
    public boolean includesImplicitWrites() {
        return current != null && !readsArbitraryKeys(current);
    }

    /** What SCAN or RANDOMKEY expires may lie in many slots, and must not form a transaction. */
    private static boolean readsArbitraryKeys(Invocation call) {
        return !call.isNested()
                && call.entry().has(Flag.READONLY)
                && call.command().categories().contains(Category.KEYSPACE)
                && call.command().keySpecs().isEmpty();
    }
}
