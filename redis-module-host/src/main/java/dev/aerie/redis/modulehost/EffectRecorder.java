package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.InternalFlag;
import dev.aerie.redis.core.keyspace.DatabaseKey;
import dev.aerie.redis.core.propagation.EffectCapture;
import dev.aerie.redis.core.propagation.PropagatedCall;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Records the effects of one call of a module's command: what its invoked commands propagate, and
 * the new values of the keys that it writes through handles.
 *
 * <p>They are held until the handler returns, because it may still declare effects of its own,
 * which replace them. Serializing a value takes time proportional to its size, so a call that
 * writes through handles is propagated verbatim unless that could give another result.
 */
final class EffectRecorder implements EffectCapture {
    private final Invocation call;
    private final EffectPropagator.Services services;
    private final List<CapturedCommand> commands = new ArrayList<>(0);
    private final Set<DatabaseKey> writtenKeys = new LinkedHashSet<>(2);
    private boolean writesOtherDatabase;
    private boolean hasHandleWrites;
    private boolean hasInvoked;
    private boolean isNondeterministic;
    private boolean serializationFailed;

    /** The write counter when the last invoked command returned. */
    private long writeCount;

    EffectRecorder(Invocation call, EffectPropagator.Services services) {
        this.call = call;
        this.services = services;
        hasHandleWrites = call.hasChangedKeys();
        writeCount = services.writeCounter().get();
    }

    /** Records that the handler has opened {@code key} for writing. */
    void addWrittenKey(int database, Bytes key) {
        writtenKeys.add(new DatabaseKey(database, key.copy()));
        writesOtherDatabase |= database != call.client().database().index();
    }

    /** Records that running the call again could have other effects. */
    void markNondeterministic() {
        isNondeterministic = true;
        if (call.getEffectCapture() instanceof EffectRecorder outer) {
            outer.markNondeterministic();
        }
    }

    /** Returns whether the call may have to be propagated as effects. */
    boolean mayNeedEffects() {
        return hasInvoked || isNondeterministic;
    }

    /** Captures the effects of {@code invoked}, after the values that it could read. */
    void beforeInvoke(Invocation invoked) {
        hasInvoked = true;
        invoked.setEffectCapture(this);
        for (String tip : invoked.command().tips()) {
            if (tip.startsWith("nondeterministic_output")) {
                markNondeterministic();
            }
        }
        detectHandleWrites(services.store().hasUnreportedWrites());
        if (hasHandleWrites && invoked.entry().has(Flag.WRITE)) {
            findKeysUsedBy(invoked).forEach(this::addValue);
        }
    }

    void afterInvoke() {
        writeCount = services.writeCounter().get();
    }

    /** Returns the commands that replace the call, or null if it is propagated verbatim. */
    @Nullable List<CapturedCommand> finish() {
        detectHandleWrites(false);
        if (hasHandleWrites && (isBundledWrite() || !writtenKeys.isEmpty())) {
            if (!isNondeterministic || writtenKeys.isEmpty()) {
                return null;
            }
            writtenKeys.forEach(this::addValue);
        }
        return serializationFailed ? null : commands;
    }

    @Override
    public Effect beginEffect(int database, String commandName) {
        markNondeterministic(); // or the command would not need to be rewritten
        return addCommand(database, false).add(commandName);
    }

    @Override
    public void addAsIs(int database, PropagatedCall invoked) {
        addCommand(database, invoked.isMessage()).add(invoked, 0, invoked.count());
    }

    private Effect addCommand(int database, boolean isMessage) {
        var command = new CapturedCommand(database, isMessage);
        commands.add(command);
        return command;
    }

    private void detectHandleWrites(boolean hasModifiedOpenHandle) {
        hasHandleWrites |= hasModifiedOpenHandle || services.writeCounter().get() != writeCount;
        // A bundled handler opens keys without a guard that could record them.
        if (hasHandleWrites && writtenKeys.isEmpty() && isBundledWrite()) {
            int database = call.client().database().index();
            var _ =
                    call.command()
                            .keyFinder()
                            .findKeys(
                                    call,
                                    (index, flags) -> {
                                        if (!flags.contains(KeyFlag.RO)) {
                                            addWrittenKey(database, call.arg(index));
                                        }
                                    });
        }
    }

    private boolean isBundledWrite() {
        return call.entry().has(Flag.WRITE) && call.entry().handler() instanceof BundledHandler;
    }

    private Collection<DatabaseKey> findKeysUsedBy(Invocation invoked) {
        if (writesOtherDatabase
                || invoked.command().keySpecs().isEmpty()
                || invoked.entry().has(InternalFlag.HAS_UNKNOWN_KEYS)) {
            return writtenKeys;
        }
        int database = invoked.client().database().index();
        return IntStream.range(1, invoked.count())
                .mapToObj(index -> new DatabaseKey(database, invoked.arg(index)))
                .filter(writtenKeys::contains)
                .distinct()
                .toList();
    }

    /** Adds the command that sets a key to its current value and expiration time. */
    private void addValue(DatabaseKey written) {
        try (Value value = services.store().database(written.database()).peek(written.key())) {
            Effect command = addCommand(written.database(), false);
            if (!value.exists()) {
                command.add("DEL").add(written.key());
            } else if (value.type() == Type.STRING) {
                command.add("SET").add(written.key()).add(value.as(Type.STRING));
                if (value.deadline() != Value.NO_DEADLINE) {
                    command.add("PXAT").add(value.deadline());
                }
            } else {
                command.add("RESTORE")
                        .add(written.key())
                        .add(Math.max(value.deadline(), 0))
                        .add(services.serializer().dump(value))
                        .add("REPLACE")
                        .add("ABSTTL");
            }
        } catch (RuntimeException e) {
            serializationFailed = true;
            services.log()
                    .warning(
                            "A value written by '"
                                    + call.entry().name()
                                    + "' cannot be serialized, so the call is propagated verbatim",
                            e);
        }
    }
}
