package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Handler;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.Wait;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.client.Invocation;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a guarded handler, and its {@link Call}. Arguments are returned as copies, which
 * the module may retain.
 */
final class GuardedCall implements Call {
    private final CallScope scope;
    private final Invocation call;
    private final GuardedDb db;
    private final CheckedReply reply;
    private final EffectPropagator effects;
    private final long initialWriteCount;
    private boolean openedForWriting;
    private @Nullable BlockingRequest blockingRequest;

    // The latest copy is usually opened as a key next, and its original has a prefetched hash.
    private @Nullable Bytes latestCopy;
    private int latestIndex;

    GuardedCall(
            CallScope scope,
            Invocation call,
            Db db,
            Reply reply,
            EffectPropagator effects,
            long initialWriteCount) {
        this.effects = effects;
        this.scope = scope;
        this.call = call;
        this.db = new GuardedDb(this, db);
        this.reply = new CheckedReply(scope, reply);
        this.initialWriteCount = initialWriteCount;
    }

    /** Runs {@code handler}, and returns its blocking request, or null if it has replied. */
    @Nullable BlockingRequest run(Handler handler) {
        try {
            runContinuation(handler);
            reply.checkComplete(blockingRequest == null ? 1 : 0);
            return blockingRequest;
        } finally {
            scope.end();
        }
    }

    void runContinuation(Handler handler) {
        handler.handle(this, db, reply);
    }

    CallScope getScope() {
        return scope;
    }

    Invocation getInvocation() {
        scope.checkValid();
        return call;
    }

    Bytes getOriginalKey(Bytes key) {
        return key == latestCopy ? call.arg(latestIndex) : key;
    }

    /** Rejects a write unless the command is flagged WRITE, since it would not be propagated. */
    void beforeWrite(int database, Bytes key) {
        if (!call.entry().has(Flag.WRITE)) {
            throw new IllegalStateException("A command must be flagged WRITE to write");
        }
        openedForWriting = true;
        EffectRecorder recorder = effects.getRecorder(call);
        if (recorder != null) {
            recorder.addWrittenKey(database, key);
        }
    }

    boolean hasWritten(long writeCount) {
        return openedForWriting || writeCount != initialWriteCount;
    }

    Wait requestBlocking(Supplier<Wait> start) {
        if (!canBlock() || blockingRequest != null) {
            throw new IllegalStateException("The call cannot block, or has already blocked");
        }
        blockingRequest = new BlockingRequest(scope, start);
        return blockingRequest;
    }

    @Override
    public int count() {
        return getInvocation().count();
    }

    @Override
    public Bytes arg(int index) {
        Bytes copy = getInvocation().arg(index).copy();
        latestCopy = copy;
        latestIndex = index;
        return copy;
    }

    @Override
    public boolean is(int index, String keyword) {
        return getInvocation().is(index, keyword);
    }

    @Override
    public long asLong(int index) {
        return getInvocation().asLong(index);
    }

    @Override
    public long asLong(int index, long min, long max, String message) {
        return getInvocation().asLong(index, min, max, message);
    }

    @Override
    public double asDouble(int index, String message) {
        return getInvocation().asDouble(index, message);
    }

    @Override
    public Command command() {
        return getInvocation().command();
    }

    @Override
    public Effect propagate(String commandName) {
        Effect effect = getInvocation().propagate(commandName);
        return new Effect() {
            @Override
            public Effect add(ByteSource argument) {
                scope.checkValid();
                effect.add(argument);
                return this;
            }

            @Override
            public Effect add(String argument) {
                scope.checkValid();
                effect.add(argument);
                return this;
            }

            @Override
            public Effect add(long argument) {
                scope.checkValid();
                effect.add(argument);
                return this;
            }
        };
    }

    @Override
    public void propagateDeletion(Bytes key) {
        getInvocation().propagateDeletion(key);
    }

    @Override
    public void propagateExpiry(Bytes key) {
        getInvocation().propagateExpiry(key);
    }

    @Override
    public void countExpiredKey() {
        getInvocation().countExpiredKey();
    }

    @Override
    public void propagateAsIs() {
        getInvocation().propagateAsIs();
    }

    @Override
    public boolean canBlock() {
        return getInvocation().canBlock();
    }

    @Override
    public Wait block(Type<?> type, int firstKey, int keyCount, long timeoutMillis) {
        return requestBlocking(() -> call.block(type, firstKey, keyCount, timeoutMillis));
    }

    @Override
    public boolean isRetry() {
        return getInvocation().isRetry();
    }

    @Override
    public void countClusterIncompatibility() {
        getInvocation().countClusterIncompatibility();
    }

    @Override
    public boolean isTracked() {
        return getInvocation().isTracked();
    }

    @Override
    public boolean isAuthoritative() {
        return getInvocation().isAuthoritative();
    }

    @Override
    public boolean mayReadAnyKey() {
        return getInvocation().mayReadAnyKey();
    }

    @Override
    public boolean mayReadKey(Bytes key) {
        return getInvocation().mayReadKey(key);
    }

    @Override
    public boolean mayReadKeysWithPrefix(Bytes prefix) {
        return getInvocation().mayReadKeysWithPrefix(prefix);
    }

    @Override
    public boolean mayWriteKeysWithPrefix(Bytes prefix) {
        return getInvocation().mayWriteKeysWithPrefix(prefix);
    }
}
