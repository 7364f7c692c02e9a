package dev.aerie.redis.modulehost;

import dev.aerie.redis.api.Effect;
import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.propagation.PropagatedCall;
import java.util.ArrayList;
import java.util.List;

/** A command whose propagation is deferred, with copies of its arguments. */
final class CapturedCommand implements Effect, PropagatedCall {
    final int database;
    private final boolean isMessage;
    private final List<Bytes> arguments = new ArrayList<>();

    CapturedCommand(int database, boolean isMessage) {
        this.database = database;
        this.isMessage = isMessage;
    }

    @Override
    public Effect add(ByteSource argument) {
        arguments.add(Bytes.copyOf(argument));
        return this;
    }

    @Override
    public Effect add(String argument) {
        arguments.add(Bytes.of(argument));
        return this;
    }

    @Override
    public Effect add(long argument) {
        arguments.add(Bytes.of(argument));
        return this;
    }

    @Override
    public int count() {
        return arguments.size();
    }

    @Override
    public Bytes arg(int index) {
        return arguments.get(index);
    }

    @Override
    public long argumentBytes() {
        return arguments.stream().mapToLong(Bytes::length).sum();
    }

    @Override
    public boolean isNested() {
        return true;
    }

    @Override
    public boolean isMessage() {
        return isMessage;
    }
}
