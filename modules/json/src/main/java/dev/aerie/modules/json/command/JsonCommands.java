package dev.aerie.modules.json.command;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyEvent;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.setting.Setting;
import org.jspecify.annotations.Nullable;

/** Declares the JSON commands of one server, and runs them in its {@link Workspace}. */
public final class JsonCommands {
    /** The body of a command. */
    @FunctionalInterface
    interface Body {
        void run(Call call, Workspace workspace, Reply reply);
    }

    /** Declaring the path as a member has the document's root block prefetched. */
    private static final int PATH_INDEX = 2;

    private final Registrar registrar;
    private final Setting<Boolean> createsParents;
    private @Nullable Workspace workspace;

    private JsonCommands(Registrar registrar) {
        this.registrar = registrar;
        createsParents =
                Setting.ofBoolean("json-auto-create-deep-paths", false)
                        .summary(
                                "Whether a JSON write creates the objects that are missing along its path.")
                        .declareIn(registrar.settings());
    }

    public static void install(Registrar registrar) {
        var commands = new JsonCommands(registrar);
        GetCommands.install(commands);
        InspectionCommands.install(commands);
        SetCommands.install(commands);
        DeleteCommands.install(commands);
        ScalarCommands.install(commands);
        ArrayCommands.install(commands);
    }

    /** Starts the declaration of a command that reads the key in its first argument. */
    static CommandBuilder declareRead(String name, int arity) {
        return Command.named(name)
                .arity(arity)
                .since("1.0.0")
                .flags(Flag.READONLY)
                .key(1, KeyFlag.RO, KeyFlag.ACCESS)
                .member(PATH_INDEX);
    }

    /** As {@link #declareRead}, for a write, whose keyspace event has the command's name. */
    static CommandBuilder declareWrite(String name, int arity) {
        return Command.named(name)
                .arity(arity)
                .since("1.0.0")
                .flags(Flag.WRITE)
                .key(1, KeyFlag.RW, KeyFlag.ACCESS, KeyFlag.UPDATE)
                .member(PATH_INDEX)
                .notifies(KeyEvent.module(name));
    }

    void add(CommandBuilder declaration, Body body) {
        registrar.addInCategory(
                "json", declaration.handler((call, db, reply) -> run(body, call, db, reply)));
    }

    private void run(Body body, Call call, Db db, Reply reply) {
        Workspace current = workspace;
        if (current == null) {
            current = new Workspace(createsParents::get);
            workspace = current;
        }
        current.begin(call, db);
        try {
            body.run(call, current, reply);
        } finally {
            current.end();
        }
    }
}
