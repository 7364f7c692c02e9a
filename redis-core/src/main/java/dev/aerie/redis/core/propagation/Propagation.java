package dev.aerie.redis.core.propagation;

import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.core.propagation.PropagationSink.Target;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Propagates writes to the AOF and to replicas. It encodes each once, and delivers them to the
 * sinks in units: all writes of one client command, with the expiries that it caused. A unit of
 * several writes is wrapped in MULTI and EXEC.
 */
public final class Propagation {
    public static final Effect DISCARDED_EFFECT =
            new Effect() {
                @Override
                public Effect add(ByteSource argument) {
                    return this;
                }

                @Override
                public Effect add(String argument) {
                    return this;
                }

                @Override
                public Effect add(long argument) {
                    return this;
                }
            };

    private static final int ALL_TARGETS = -1;

    /** A longer unit is handed over in parts, and a longer command is streamed. */
    private static final int MAX_HELD_BYTES = 64 * 1024;

    private final UnitScope scope;

    private final ArrayDeque<EffectBuffer> spareEffectBuffers = new ArrayDeque<>();
    private final CommandStream stream = new CommandStream();

    private final CommandBuffer unit = new CommandBuffer(this::reportGap);
    private int[] databases = new int[8];
    private int[] targetMasks = new int[8];
    private SinkState[] sinkStates = {};
    private int targets = ALL_TARGETS;
    private int messageTargets = getMask(Target.REPLICAS);
    private Runnable fatalGapHandler = () -> {};
    private boolean active;
    private boolean muted;
    private boolean byCommand;

    /** Whether the current unit has a command that was streamed, and so is not in {@link #unit}. */
    private boolean streamed;

    public Propagation(UnitScope scope) {
        this.scope = scope;
    }

    /** Sets what stops the server after a write that a sink has missed and cannot do without. */
    public void setFatalGapHandler(Runnable handler) {
        fatalGapHandler = handler;
    }

    /** Delivers later writes to {@code sink}, which replaces any earlier sink of {@code target}. */
    public void attach(Target target, PropagationSink sink) {
        detach(target);
        sinkStates = Arrays.copyOf(sinkStates, sinkStates.length + 1);
        sinkStates[sinkStates.length - 1] = new SinkState(target, sink);
        active = !muted;
    }

    /** Removes the sink of {@code target}, after delivering the writes so far. */
    public void detach(Target target) {
        deliverUnit(null);
        sinkStates =
                Arrays.stream(sinkStates)
                        .filter(state -> state.target != target)
                        .toArray(SinkState[]::new);
        active = !muted && sinkStates.length > 0;
    }

    /** Makes SELECT precede the next write to {@code target}, for a reader that starts there. */
    public void reselect(Target target) {
        for (SinkState state : sinkStates) {
            if (state.target == target) {
                state.reselect();
            }
        }
    }

    /** While muted, as during the replay of a file, no sink receives anything. */
    public void setMuted(boolean muted) {
        this.muted = muted;
        active = !muted && sinkStates.length > 0;
    }

    /** Chooses whether the commands that follow reach a target. Expiries always do. */
    public void enable(Target target, boolean enabled) {
        targets = enabled ? targets | getMask(target) : targets & ~getMask(target);
    }

    public boolean areAllTargetsEnabled() {
        return targets == ALL_TARGETS;
    }

    /** Keeps published messages from replicas too, as a cluster sends them over its bus. */
    public void keepMessagesLocal() {
        messageTargets = 0;
    }

    public boolean isActive() {
        return active;
    }

    /**
     * Starts a write that no client's command stands for, such as the DEL of an expired key. It
     * must be complete before anything else is propagated.
     */
    public Effect write(int database, String commandName) {
        if (!active) {
            return DISCARDED_EFFECT;
        }
        if (!scope.includesImplicitWrites()) {
            deliverUnit(null);
        }
        setCommandTargets(database, ALL_TARGETS);
        return unit.begin(commandName);
    }

    /**
     * An empty buffer for a call's effects. Until it is full, they follow the expiries of the call.
     */
    public EffectBuffer acquireEffectBuffer() {
        return spareEffectBuffers.isEmpty()
                ? new EffectBuffer(this::reportGap)
                : spareEffectBuffers.pop();
    }

    public void releaseEffectBuffer(EffectBuffer effects) {
        spareEffectBuffers.push(effects);
    }

    /**
     * Moves {@code effects} to the unit. {@code endsUnit} says that no other command follows them.
     */
    public void addEffects(int database, EffectBuffer effects, boolean endsUnit) {
        CommandBuffer encoded = effects.getEncoded();
        List<ByteSource> trailingArguments = effects.getTrailingArguments();
        int wholeCount = encoded.count() - (trailingArguments.isEmpty() ? 0 : 1);
        try {
            for (int i = 0; active && i < wholeCount; i++) {
                setCommandTargets(database, targets);
                unit.put(encoded, i);
            }
            if (active && wholeCount < encoded.count()) {
                streamCommand(
                        database,
                        targets,
                        endsUnit,
                        out -> {
                            out.writeEncoded(
                                    encoded.array(),
                                    encoded.getStartOffset(wholeCount),
                                    encoded.size());
                            trailingArguments.forEach(out::writeArgument);
                        });
            }
            byCommand |= active;
        } finally {
            effects.clear();
        }
    }

    public void addAsIs(int database, PropagatedCall call) {
        if (active) {
            boolean isMessage = call.isMessage();
            int targetMask = isMessage ? targets & messageTargets : targets;
            setCommandTargets(database, targetMask);
            if (!unit.tryPut(call, MAX_HELD_BYTES)) {
                streamCall(database, targetMask, call);
            }
            byCommand |= !isMessage;
        }
    }

    private void streamCall(int database, int targetMask, PropagatedCall call) {
        streamCommand(
                database,
                targetMask,
                !call.isNested(),
                out -> {
                    out.writeHeader(call.count());
                    for (int i = 0; i < call.count(); i++) {
                        out.writeArgument(call.arg(i));
                    }
                });
    }

    /** Hands over the unit so far, and then the command that {@code encoder} writes. */
    private void streamCommand(
            int database, int targetMask, boolean endsUnit, Consumer<CommandStream> encoder) {
        deliver(false);
        streamed = true;
        try {
            List<PropagationSink> sinks = new ArrayList<>(sinkStates.length);
            for (SinkState state : sinkStates) {
                if ((targetMask & getMask(state.target)) != 0) {
                    state.beginCommand(database, endsUnit);
                    sinks.add(state.sink);
                }
            }
            stream.begin(sinks);
            encoder.accept(stream);
            stream.flush();
        } catch (OutOfMemoryError e) {
            reportGap();
            throw e;
        }
    }

    private void setCommandTargets(int database, int targetMask) {
        if (unit.size() > MAX_HELD_BYTES) {
            deliver(false);
        }
        int index = unit.count();
        if (index == databases.length) {
            targetMasks = Arrays.copyOf(targetMasks, 2 * index);
            databases = Arrays.copyOf(databases, 2 * index);
        }
        databases[index] = database;
        targetMasks[index] = targetMask;
    }

    /** Returns whether the running command has made writes that no sink holds as a whole yet. */
    public boolean hasPendingWrites() {
        return byCommand;
    }

    /** Hands over what has been collected as one atomic unit, unless a command is still running. */
    public void endUnit() {
        endUnit(null);
    }

    /** As {@link #endUnit()}, and records the offset of each sink in {@code author}. */
    public void endUnit(@Nullable WriteAuthor author) {
        if ((unit.count() > 0 || streamed) && !scope.isCommandRunning()) {
            deliverUnit(author);
        }
    }

    /**
     * Ends the current unit even if a transaction or a script is still running, whose further
     * writes then form another. A log that changes files at this instant needs whole units in each.
     */
    public void splitUnit() {
        deliverUnit(null);
    }

    private void deliverUnit(@Nullable WriteAuthor author) {
        deliver(unit.count() == 1);
        for (SinkState state : sinkStates) {
            if (state.endUnit(byCommand) && author != null) {
                author.setWriteOffset(state.target, state.sink.offset());
            }
        }
        byCommand = false;
        streamed = false;
    }

    private void deliver(boolean isSingleCommand) {
        for (SinkState state : sinkStates) {
            for (int i = 0; i < unit.count(); i++) {
                if ((targetMasks[i] & getMask(state.target)) != 0) {
                    try {
                        state.beginCommand(databases[i], isSingleCommand);
                        state.sink.append(
                                unit.array(), unit.getStartOffset(i), unit.getStartOffset(i + 1));
                    } catch (OutOfMemoryError e) {
                        reportGap();
                        throw e;
                    }
                }
            }
        }
        unit.clear();
    }

    /** The data has changed in a way that the sinks will never receive. */
    public void reportGap() {
        for (SinkState state : sinkStates) {
            if (!state.sink.recoverFromGap()) {
                abandon();
                fatalGapHandler.run();
                return;
            }
        }
    }

    /** Drops the unit under way and all that follows, for a server that stops in mid-command. */
    public void abandon() {
        unit.clear();
        Arrays.stream(sinkStates).forEach(SinkState::abandonUnit);
        setMuted(true);
    }

    /** Returns the sink that does not hold every write so far, if any; else replies may be sent. */
    public @Nullable PropagationSink commit() {
        endUnit();
        PropagationSink laggingSink = null;
        for (SinkState state : sinkStates) {
            if (!state.sink.commit()) {
                laggingSink = state.sink;
            }
        }
        return laggingSink;
    }

    private static int getMask(Target target) {
        return 1 << target.ordinal();
    }
}
