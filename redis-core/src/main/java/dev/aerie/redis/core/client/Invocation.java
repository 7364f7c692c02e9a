package dev.aerie.redis.core.client;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Wait;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.core.acl.AclPatterns;
import dev.aerie.redis.core.command.CommandEntry;
import dev.aerie.redis.core.propagation.EffectBuffer;
import dev.aerie.redis.core.propagation.EffectCapture;
import dev.aerie.redis.core.propagation.PropagatedCall;
import dev.aerie.redis.core.propagation.Propagation;
import dev.aerie.redis.protocol.ArgumentSink;
import dev.aerie.redis.store.key.PrefetchedBytes;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One request of one client. Its arguments are views into the query buffer, and the object is
 * reused for request after request; {@link #detach} makes one that can be kept.
 */
public final class Invocation implements Call, ArgumentSink, PropagatedCall {
    private static final int MAX_RETAINED_ARGUMENTS = 1024;

    /** Growth up to so many arguments is never denied. */
    private static final int UNCHARGED_ARGUMENTS = 16 * 1024;

    /** An argument's view and its slot. */
    private static final int HEAP_BYTES_PER_ARGUMENT = 72;

    private static final Bytes REDACTED = Bytes.of("(redacted)");
    private static final byte[] EMPTY_BYTES = {};
    private static final PrefetchedBytes[] NO_ARGUMENTS = {};

    private final InvocationFactory factory;
    private final @Nullable ScriptContext script;
    private final boolean chargesArguments;
    private PrefetchedBytes[] arguments = NO_ARGUMENTS;
    private int count;
    private long argumentBytes;
    private int inlineBytes;
    private @Nullable Client client;
    private @Nullable CommandEntry entry;

    private @Nullable BitSet redacted;
    private @Nullable EffectBuffer effects;
    private @Nullable EffectCapture effectCapture;
    private long writeCountAtStart;

    private boolean declaredEffects;
    private boolean overBudget;
    private boolean failed;
    private boolean propagationSuppressed;
    private boolean propagatesAsIs;
    private boolean nested;
    private boolean retry;
    private boolean blocked;

    /** Where the request ends in its query buffer. */
    public int end;

    Invocation(
            InvocationFactory factory, @Nullable ScriptContext script, boolean chargesArguments) {
        this.factory = factory;
        this.script = script;
        this.chargesArguments = chargesArguments;
    }

    @Override
    public void clear() {
        count = 0;
        argumentBytes = 0;
        inlineBytes = 0;
    }

    @Override
    public void setInlineBytes(int byteCount) {
        inlineBytes = byteCount;
    }

    /** Returns the length of the line of an inline request, or 0 for any other request. */
    public int getInlineBytes() {
        return inlineBytes;
    }

    @Override
    public void add(byte[] array, int offset, int length) {
        if (count == arguments.length) {
            growArguments(Math.max(2 * count, 4));
        }
        arguments[count++].wrap(array, offset, length);
        argumentBytes += length;
    }

    private void growArguments(int capacity) {
        if (chargesArguments
                && capacity > UNCHARGED_ARGUMENTS
                && !factory.store
                        .budget()
                        .tryReserveHeap((long) capacity * HEAP_BYTES_PER_ARGUMENT)) {
            throw new OutOfMemoryError("No memory for " + capacity + " arguments");
        }
        PrefetchedBytes[] grown = Arrays.copyOf(arguments, capacity);
        for (int i = arguments.length; i < capacity; i++) {
            grown[i] = new PrefetchedBytes();
        }
        arguments = grown;
    }

    public long getArgumentHeapBytes() {
        return (long) arguments.length * HEAP_BYTES_PER_ARGUMENT;
    }

    /** Looks up the command, once the arguments are complete. */
    public void bind(Client sender) {
        bindTo(sender, count == 0 ? null : resolveCommand(sender));
    }

    /** A script finds an internal command too, and is then told that it may not call it. */
    private @Nullable CommandEntry resolveCommand(@Nullable Client sender) {
        CommandEntry command = factory.commands.resolve(this);
        return command == null
                        && (script != null || (sender != null && sender.is(Client.Mode.INTERNAL)))
                ? factory.commands.findInternal(arg(0))
                : command;
    }

    void bindTo(Client sender, @Nullable CommandEntry command) {
        client = sender;
        entry = command;
        redacted = null;
        propagationSuppressed = false;
    }

    /** As {@link #bind}, but also knows a command by a name that {@code rename-command} took. */
    public void bindReplayed(Client sender) {
        bindTo(sender, count == 0 ? null : factory.commands.resolveReplayed(this));
    }

    /** Looks up the command again, for a request parsed before a module was loaded or unloaded. */
    public void refreshCommand() {
        if (count > 0
                && (entry == null
                        || entry.has(Flag.INTERNAL)
                        || !entry.command().docs().module().isEmpty())) {
            entry = resolveCommand(client);
        }
    }

    /**
     * Drops the references to the buffers of earlier requests, and any oversized argument array.
     */
    public void releaseBuffers() {
        clear();
        client = null;
        if (arguments.length > MAX_RETAINED_ARGUMENTS) {
            arguments = NO_ARGUMENTS;
        }
        releaseUnusedArguments();
    }

    /** Detaches the views beyond {@link #count} from the buffers of earlier requests. */
    public void releaseUnusedArguments() {
        for (int i = count; i < arguments.length; i++) {
            arguments[i].wrap(EMPTY_BYTES, 0, 0);
        }
    }

    /** A copy that owns its arguments, for a transaction's queue or a blocked client. */
    public Invocation detach() {
        return detachInto(null, new byte[Math.toIntExact(argumentBytes())], 0);
    }

    /**
     * As {@link #detach}, but into {@code reusableCall}, if any, and {@code bytes} at {@code
     * offset}.
     */
    public Invocation detachInto(@Nullable Invocation reusableCall, byte[] bytes, int offset) {
        Invocation copy =
                reusableCall == null ? new Invocation(factory, null, false) : reusableCall;
        if (copy.arguments.length < count) {
            copy.growArguments(count);
        }
        copy.clear();
        copy.redacted = redacted == null ? null : (BitSet) redacted.clone();
        copy.propagationSuppressed = false;
        for (int i = 0, position = offset; i < count; position += arguments[i++].length()) {
            arguments[i].copyTo(0, bytes, position, arguments[i].length());
            copy.add(bytes, position, arguments[i].length());
        }
        copy.inlineBytes = inlineBytes;
        copy.client = client;
        copy.entry = entry;
        return copy;
    }

    @Override
    public long argumentBytes() {
        return argumentBytes;
    }

    public void replaceArgument(int index, Bytes value) {
        argumentBytes += value.length() - arg(index).length();
        arg(index).wrap(value.toArray(), 0, value.length());
    }

    @Override
    public int count() {
        return count;
    }

    @Override
    public PrefetchedBytes arg(int index) {
        return arguments[Objects.checkIndex(index, count)];
    }

    public Client client() {
        return Objects.requireNonNull(client);
    }

    /** Null if the arguments name no command. */
    public @Nullable CommandEntry entryIfKnown() {
        return entry;
    }

    /** Null unless a script makes the call. */
    public @Nullable ScriptContext script() {
        return script;
    }

    /** Whether this call has the flag. That of a script depends on what the script declares. */
    public boolean has(Flag flag) {
        CommandEntry.CallFlags derived = entry().callFlags();
        return (derived == null || !entry().acceptsArgumentCount(count))
                ? entry().has(flag)
                : derived.has(this, flag);
    }

    public CommandEntry entry() {
        return Objects.requireNonNull(entry);
    }

    @Override
    public Command command() {
        return entry().command();
    }

    void redact(int index) {
        if (redacted == null) {
            redacted = new BitSet();
        }
        redacted.set(index);
    }

    /** The argument as the slow log and MONITOR may show it, which keeps passwords out of them. */
    public Bytes getLoggedArgument(int index) {
        return redacted != null && redacted.get(index) ? REDACTED : arg(index);
    }

    /** Resets the state of one execution. */
    public void begin(boolean isNested) {
        nested = isNested;
        writeCountAtStart = factory.writeCounter.get();
        declaredEffects = false;
        overBudget = false;
        failed = false;
        propagatesAsIs = false;
        blocked = false;
    }

    @Override
    public boolean isNested() {
        return nested;
    }

    /**
     * Whether a connected client has sent the call, or the script or transaction that makes it. A
     * call that is replayed, or that a module makes, must run whatever memory it takes.
     */
    public boolean hasClientOrigin() {
        Client origin = script == null ? client : factory.context.runningClient();
        return origin != null && origin.connection() != null && !origin.is(Client.Mode.PRIMARY);
    }

    /**
     * Whether ending this running call with an error leaves the data equal to what is propagated.
     */
    public boolean isAbortable() {
        if (failed || !hasClientOrigin()) {
            return false;
        }
        // A script is not propagated itself, since each of its calls has been.
        return propagationSuppressed
                || ((entry().has(Flag.READONLY) || entry().has(Flag.WRITE))
                        && !hasEffects()
                        && !hasChangedKeys()
                        && !factory.store.hasUnreportedWrites());
    }

    /** Whether keys whose handles are closed have changed since this run began. */
    public boolean hasChangedKeys() {
        return factory.writeCounter.get() != writeCountAtStart;
    }

    /** Records that this execution has exceeded the budget, and returns whether it already had. */
    public boolean markOverBudget() {
        boolean wasOverBudget = overBudget;
        overBudget = true;
        return wasOverBudget;
    }

    /** Notes that the handler has thrown, so that its error reply is not aborted too. */
    public void markFailed() {
        failed = true;
    }

    /** Returns whether the handler has thrown, so that only its error reply is left to write. */
    public boolean hasFailed() {
        return failed;
    }

    @Override
    public Effect propagate(String commandName) {
        if (effectCapture != null) {
            declaredEffects = true;
            return effectCapture.beginEffect(client().database().index(), commandName);
        }
        Propagation propagation = factory.propagation;
        if (!declaredEffects) {
            declaredEffects = true;
            effects =
                    propagation.isActive() && !propagationSuppressed
                            ? propagation.acquireEffectBuffer()
                            : null;
        }
        if (effects == null) {
            return Propagation.DISCARDED_EFFECT;
        }
        if (effects.isFull()) {
            propagation.addEffects(client().database().index(), effects, false);
        }
        return effects.begin(commandName);
    }

    @Override
    public void propagateDeletion(Bytes key) {
        propagate(factory.deletions.forCommand()).add(key);
    }

    @Override
    public void propagateExpiry(Bytes key) {
        propagate(factory.deletions.forExpiry()).add(key);
    }

    @Override
    public void countExpiredKey() {
        factory.expiredKeys.increment();
    }

    @Override
    public void propagateAsIs() {
        propagatesAsIs = true;
    }

    /**
     * Excludes this call from propagation, since a nested or enclosing call propagates its effect.
     */
    public void suppressPropagation() {
        propagationSuppressed = true;
    }

    /** Redirects all that this call propagates to {@code capture}. The call must not be reused. */
    public void setEffectCapture(EffectCapture capture) {
        effectCapture = capture;
    }

    public @Nullable EffectCapture getEffectCapture() {
        return effectCapture;
    }

    /** Returns whether this execution will be propagated verbatim if it changes data. */
    public boolean hasDefaultPropagation() {
        return !propagationSuppressed && !hasEffects();
    }

    /** Records that other commands have been propagated for this execution. */
    public void markPropagated() {
        declaredEffects = true;
    }

    /** Whether the last execution has requested propagation explicitly. */
    public boolean hasEffects() {
        return declaredEffects || propagatesAsIs;
    }

    @Override
    public boolean isMessage() {
        return entry().has(Flag.PUBSUB);
    }

    /** Propagates the commands that repeat the last run, which began in {@code database}. */
    public void propagateRun(int database) {
        Propagation propagation = factory.propagation;
        CommandEntry command = entry();
        boolean changedKeys = hasChangedKeys();
        if (!changedKeys && hasEffects() && command.has(Flag.WRITE)) {
            factory.writeCounter.add(1); // such as XACK, which changes only metadata
        }
        if (declaredEffects) {
            EffectBuffer declared = effects;
            effects = null;
            if (declared != null) {
                propagation.addEffects(database, declared, !nested);
                propagation.releaseEffectBuffer(declared);
            }
            return;
        }
        // EXEC has neither flag: its calls have been propagated by themselves.
        boolean changedData =
                changedKeys && (command.has(Flag.WRITE) || command.has(Flag.MAY_REPLICATE));
        if (!propagationSuppressed && (changedData || propagatesAsIs)) {
            if (effectCapture == null) {
                propagation.addAsIs(database, this);
            } else {
                effectCapture.addAsIs(database, this);
            }
        }
    }

    @Override
    public boolean canBlock() {
        return !nested && client().connection() != null;
    }

    @Override
    public Wait block(Type<?> type, int firstKey, int keyCount, long timeoutMillis) {
        if (!canBlock()) {
            throw new IllegalStateException("This call cannot block");
        }
        blocked = true;
        return factory.blocker.block(this, type, firstKey, keyCount, timeoutMillis);
    }

    /** Whether the last run ended by blocking. */
    public boolean isBlocked() {
        return blocked;
    }

    public void markRetry() {
        retry = true;
    }

    @Override
    public boolean isRetry() {
        return retry;
    }

    @Override
    public void countClusterIncompatibility() {
        factory.getClusterIncompatibleOps().increment();
    }

    @Override
    public boolean isTracked() {
        return client().is(Client.Mode.TRACKING);
    }

    @Override
    public boolean isAuthoritative() {
        return !propagationSuppressed
                && factory.propagation.areAllTargetsEnabled()
                && factory.authorityCheck.getAsBoolean();
    }

    @Override
    public boolean mayReadAnyKey() {
        return !isRestricted() || hasKeyPatterns(AclPatterns::allowsReadingAll);
    }

    @Override
    public boolean mayReadKey(Bytes key) {
        return !isRestricted() || hasKeyPatterns(keys -> keys.allows(key, AclPatterns.READ));
    }

    @Override
    public boolean mayReadKeysWithPrefix(Bytes prefix) {
        return !isRestricted()
                || hasKeyPatterns(keys -> keys.allowsPrefix(prefix, AclPatterns.READ));
    }

    @Override
    public boolean mayWriteKeysWithPrefix(Bytes prefix) {
        return !isRestricted()
                || hasKeyPatterns(keys -> keys.allowsPrefix(prefix, AclPatterns.WRITE));
    }

    private boolean isRestricted() {
        return client().is(Client.Mode.RESTRICTED);
    }

    private boolean hasKeyPatterns(Predicate<AclPatterns> test) {
        return factory.keyPatternCheck.test(this, test);
    }
}
