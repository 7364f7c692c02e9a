package dev.aerie.redis.commands.stream;

import static dev.aerie.redis.api.Flag.DENYOOM;
import static dev.aerie.redis.api.Flag.WRITE;
import static dev.aerie.redis.api.KeyFlag.DELETE;
import static dev.aerie.redis.api.KeyFlag.INSERT;
import static dev.aerie.redis.api.KeyFlag.RW;
import static dev.aerie.redis.api.KeyFlag.UPDATE;
import static dev.aerie.redis.commands.stream.StreamFamily.declareCommand;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.value.ConsumerGroup;
import dev.aerie.redis.api.value.MutableStreamId;
import dev.aerie.redis.api.value.StreamId;
import dev.aerie.redis.api.value.StreamValue;
import dev.aerie.redis.api.value.Type;

/** XGROUP, which manages groups and their consumers. */
final class StreamGroupCommands {
    private static final KeyEvent CREATE = KeyEvent.stream("xgroup-create");
    private static final KeyEvent SET_ID = KeyEvent.stream("xgroup-setid");
    private static final KeyEvent DESTROY = KeyEvent.stream("xgroup-destroy");
    private static final KeyEvent DELETE_CONSUMER = KeyEvent.stream("xgroup-delconsumer");
    private static final int FIRST_OPTION = 5;

    private record Options(boolean makesStream, long entriesRead) {}

    private final MutableStreamId id = new MutableStreamId();

    void install(Registrar registrar) {
        registrar.add(
                Command.named("xgroup")
                        .since("5.0.0")
                        .group("stream")
                        .summary("Manages the consumer groups of streams.")
                        .container(),
                declareCommand("xgroup|create", -5, "5.0.0")
                        .summary("Creates a consumer group that starts after an ID.")
                        .syntax("key group (id|'$') [MKSTREAM] [ENTRIESREAD entries-read:integer]")
                        .flags(WRITE, DENYOOM)
                        .key(2, RW, INSERT)
                        .handler(this::createGroup),
                declareCommand("xgroup|setid", -5, "5.0.0")
                        .summary("Sets the last delivered ID of a group.")
                        .syntax("key group (id|'$') [ENTRIESREAD entries-read:integer]")
                        .flags(WRITE)
                        .key(2, RW, UPDATE)
                        .handler(this::setId),
                declareCommand("xgroup|destroy", 4, "5.0.0")
                        .summary("Deletes a group with its consumers and pending entries.")
                        .syntax("key group")
                        .flags(WRITE)
                        .key(2, RW, DELETE)
                        .notifies(DESTROY)
                        .handler(StreamGroupCommands::destroyGroup),
                declareCommand("xgroup|createconsumer", 5, "6.2.0")
                        .summary("Adds a consumer to a group.")
                        .syntax("key group consumer")
                        .flags(WRITE, DENYOOM)
                        .key(2, RW, INSERT)
                        .handler(StreamGroupCommands::createConsumer),
                declareCommand("xgroup|delconsumer", 5, "5.0.0")
                        .summary("Deletes a consumer with its pending entries.")
                        .syntax("key group consumer")
                        .complexity("O(N) for N pending entries")
                        .flags(WRITE)
                        .key(2, RW, DELETE)
                        .handler(StreamGroupCommands::deleteConsumer));
    }

    /** Returns the group that argument 3 names, or throws a NOGROUP error. */
    static ConsumerGroup requireGroup(StreamValue stream, Args args) {
        ConsumerGroup group = stream.group(args.arg(3));
        if (group == null) {
            throw new CommandException(
                    "NOGROUP No such consumer group '%s' for key name '%s'"
                            .formatted(args.arg(3).toLatin1(), stream.key().toLatin1()));
        }
        return group;
    }

    private void createGroup(Call call, Db db, Reply reply) {
        Options options = parseOptions(call, true);
        try (var stream = db.forWrite(call.arg(2), Type.STREAM)) {
            if (!options.makesStream) {
                requireStream(stream);
            }
            if (call.count() > FIRST_OPTION + 3) {
                throw Errors.subcommandSyntax(call);
            }
            StreamId start = call.is(4, "$") ? stream.lastId() : StreamIds.parseId(call.arg(4), id);
            ConsumerGroup group = stream.createGroup(call.arg(3));
            if (group == null) {
                throw new CommandException("BUSYGROUP Consumer Group name already exists");
            }
            group.setPosition(start, options.entriesRead);
            stream.announce(CREATE);
            call.propagateAsIs();
            reply.ok();
        }
    }

    private void setId(Call call, Db db, Reply reply) {
        Options options = parseOptions(call, false);
        try (var stream = db.forWrite(call.arg(2), Type.STREAM)) {
            ConsumerGroup group = requireGroup(requireStream(stream), call);
            if (call.count() > FIRST_OPTION + 2) {
                throw Errors.subcommandSyntax(call);
            }
            if (call.is(4, "$")) {
                id.set(stream.lastId());
            } else {
                StreamIds.parseIdOrExtreme(call.arg(4), id);
            }
            group.setPosition(id, options.entriesRead);
            stream.announce(SET_ID);
            call.propagateAsIs();
            reply.ok();
        }
    }

    private static void destroyGroup(Call call, Db db, Reply reply) {
        try (var stream = db.forWrite(call.arg(2), Type.STREAM)) {
            reply.oneIf(requireStream(stream).removeGroup(call.arg(3)));
        }
    }

    private static void createConsumer(Call call, Db db, Reply reply) {
        try (var stream = db.forWrite(call.arg(2), Type.STREAM)) {
            ConsumerGroup group = requireGroup(requireStream(stream), call);
            boolean isNew = group.consumer(call.arg(4)) == null;
            if (isNew) {
                GroupDeliveries.getOrCreateConsumer(stream, group, call.arg(4), db.now());
                call.propagateAsIs();
            }
            reply.oneIf(isNew);
        }
    }

    private static void deleteConsumer(Call call, Db db, Reply reply) {
        try (var stream = db.forWrite(call.arg(2), Type.STREAM)) {
            ConsumerGroup group = requireGroup(requireStream(stream), call);
            long pendingBefore = group.pendingCount();
            if (group.removeConsumer(call.arg(4))) {
                stream.announce(DELETE_CONSUMER);
                call.propagateAsIs();
            }
            reply.integer(pendingBefore - group.pendingCount());
        }
    }

    private static Options parseOptions(Args args, boolean creating) {
        boolean makesStream = false;
        long entriesRead = ConsumerGroup.UNKNOWN;
        for (int index = FIRST_OPTION; index < args.count(); index++) {
            if (creating && args.is(index, "MKSTREAM")) {
                makesStream = true;
            } else if (index + 1 < args.count() && args.is(index, "ENTRIESREAD")) {
                entriesRead = args.asLong(++index);
                if (entriesRead < ConsumerGroup.UNKNOWN) {
                    throw Errors.of("value for ENTRIESREAD must be positive or -1");
                }
            } else {
                throw Errors.subcommandSyntax(args);
            }
        }
        return new Options(makesStream, entriesRead);
    }

    private static StreamValue requireStream(StreamValue stream) {
        if (!stream.exists()) {
            throw Errors.of(
                    "The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use the MKSTREAM option to create an empty stream automatically.");
        }
        return stream;
    }
}
