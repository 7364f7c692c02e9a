package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Loan;
import dev.aerie.redis.api.value.BlockValue;
import dev.aerie.redis.api.value.SortedSetValue;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.store.Store;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A proxy between a module and a store handle, or an object obtained from one, such as a cursor. It
 * rejects every use after the handle is closed or the call has returned. Returned views are copied,
 * and returned store objects get their own guards.
 *
 * <p>{@link GuardGenerator} generates the subclasses, which only forward calls.
 */
abstract class ValueGuard {
    private final CallScope scope;
    private final Object target;

    /** The guard of the handle from which the target was obtained; for a handle, this guard. */
    private final ValueGuard handle;

    private boolean closed;

    /** For a cursor, the version of the value when the cursor was created. */
    private @Nullable Integer cursorVersion;

    ValueGuard(CallScope scope, Object target, @Nullable ValueGuard handle) {
        this.scope = scope;
        this.target = target;
        this.handle = handle == null ? this : handle;
    }

    @SuppressWarnings("unchecked") // a guard implements the interfaces of its target
    static <V extends Value> V wrap(V handle, CallScope scope) {
        return (V) GuardGenerator.createGuard(scope, handle, null);
    }

    /** Makes another guard of the same class. */
    abstract ValueGuard createGuard(
            CallScope newScope, Object newTarget, @Nullable ValueGuard newHandle);

    final Object target() {
        scope.checkValid();
        if (handle.closed) {
            throw new IllegalStateException("The key's handle is closed");
        }
        if (cursorVersion != null) {
            requireVersion(cursorVersion);
        }
        return target;
    }

    private int getVersion() {
        return Store.getVersion((Value) handle.target);
    }

    /** An iteration holds addresses, which a write or closing the handle may have freed. */
    private void requireVersion(int expected) {
        if (handle.closed || getVersion() != expected) {
            throw new ConcurrentModificationException(
                    "The value was modified during an iteration over it");
        }
    }

    private void runVisitor(Runnable visitor) {
        int before = getVersion();
        visitor.run();
        requireVersion(before);
    }

    /** Idempotent, even if the store has reused the handle for another key. */
    public final void close() {
        if (!handle.closed && scope.isValid()) {
            handle.closed = true;
            ((Value) target).close();
        }
    }

    /** Copies or guards a {@code value} that the store returns to the module. */
    final @Nullable Object convertResult(@Nullable Object value) {
        return switch (value) {
            case null -> null;
            case Value otherView -> GuardGenerator.createGuard(scope, otherView, handle);
            case Bytes view -> view.copy();
            case ByteSource view ->
                    target instanceof BlockValue
                            ? new GuardedSlice(this, view)
                            : Bytes.copyOf(view);
            case Loan loan -> { // its memory could outlive the call
                loan.close();
                yield null;
            }
            case StreamId id -> id.copy();
            case Collection<?> items -> items.stream().map(this::convertResult).toList();
            default -> GuardGenerator.createGuard(scope, value, handle);
        };
    }

    /** As {@link #convertResult}, for a method whose result type is named {@code *Cursor}. */
    final @Nullable Object convertCursor(@Nullable Object cursor) {
        if (cursor == null) {
            return null;
        }
        var guard = (ValueGuard) GuardGenerator.createGuard(scope, cursor, handle);
        guard.cursorVersion = getVersion();
        return guard;
    }

    /** Converts what the module passes for a parameter of this type. */
    @SuppressWarnings("unchecked") // convertResult keeps the declared types
    final Object convertArgument(Object value, Class<?> type) {
        if (type == Consumer.class) {
            var visitor = (Consumer<@Nullable Object>) value;
            return (Consumer<Object>) item -> runVisitor(() -> visitor.accept(convertResult(item)));
        }
        if (type == BiConsumer.class) {
            var visitor = (BiConsumer<@Nullable Object, @Nullable Object>) value;
            return (BiConsumer<Object, Object>)
                    (first, second) ->
                            runVisitor(() ->
                                    visitor.accept(convertResult(first), convertResult(second)));
        }
        if (type == SortedSetValue.Visitor.class) {
            var visitor = (SortedSetValue.Visitor) value;
            return (SortedSetValue.Visitor)
                    (member, score) -> runVisitor(() -> visitor.visit(member.copy(), score));
        }
        if (type == Reply.class
                && !(value instanceof CheckedReply)) { // it would get views of the store
            throw new IllegalArgumentException("A value can be sent only to the reply of the call");
        }
        return value instanceof ValueGuard guard ? guard.target() : value;
    }
}
