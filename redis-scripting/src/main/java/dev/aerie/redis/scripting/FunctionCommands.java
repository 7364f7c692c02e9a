package dev.aerie.redis.scripting;

import static dev.aerie.redis.scripting.ScriptDeclarations.command;
import static dev.aerie.redis.scripting.ScriptDeclarations.declareReadOnlyScriptCommand;
import static dev.aerie.redis.scripting.ScriptDeclarations.declareScriptCommand;
import static java.util.Objects.requireNonNull;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Glob;
import dev.aerie.redis.core.client.Client;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.persistence.load.RdbVersionCheck;
import dev.aerie.redis.persistence.rdb.DumpPayloads;
import dev.aerie.redis.scripting.FunctionRegistry.Policy;
import dev.aerie.redis.store.rdb.RdbException;
import java.util.Arrays;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** FCALL and FUNCTION. */
final class FunctionCommands {
    private static final String SINCE = "7.0.0";
    private static final String ENGINE = "LUA";

    private final ScriptRunner runner;
    private final FunctionRegistry functions;
    private final DumpPayloads payloads;
    private final RdbVersionCheck versions;

    FunctionCommands(
            ScriptRunner runner,
            FunctionRegistry functions,
            DumpPayloads payloads,
            RdbVersionCheck versions) {
        this.payloads = payloads;
        this.versions = versions;
        this.runner = runner;
        this.functions = functions;
    }

    void register(CommandTable table) {
        table.add(
                declareScriptCommand("fcall", SINCE, "function")
                        .summary("Calls a function.")
                        .handler(this::call),
                declareReadOnlyScriptCommand("fcall_ro", SINCE, "function")
                        .summary("Calls a function that does not write.")
                        .handler(this::call),
                Command.named("function")
                        .arity(-2)
                        .since(SINCE)
                        .group("scripting")
                        .summary("Manages the libraries of functions.")
                        .container(),
                writeSubcommand("load", -3)
                        .flags(Flag.DENYOOM)
                        .syntax("[REPLACE] function-code")
                        .summary("Adds a library of functions.")
                        .handler(this::load),
                writeSubcommand("delete", 3)
                        .syntax("library-name")
                        .summary("Removes a library.")
                        .handler(this::delete),
                writeSubcommand("flush", -2)
                        .syntax("[ASYNC|SYNC]")
                        .summary("Removes all libraries.")
                        .handler(this::flush),
                writeSubcommand("restore", -3)
                        .flags(Flag.DENYOOM)
                        .syntax("serialized-value [FLUSH|APPEND|REPLACE]")
                        .summary("Restores libraries from a FUNCTION DUMP payload.")
                        .handler(this::restore),
                command("function|dump", 2, SINCE)
                        .summary("Serializes all libraries.")
                        .handler((_, _, reply) ->
                                reply.bulk(payloads.dumpLibraries(functions.getSources()))),
                command("function|list", -2, SINCE)
                        .syntax("[LIBRARYNAME library-name-pattern] [WITHCODE]")
                        .tips("nondeterministic_output_order")
                        .summary("Describes the libraries and their functions.")
                        .handler(this::list),
                command("function|stats", 2, SINCE)
                        .flags(Flag.ALLOW_BUSY)
                        .tips(
                                "nondeterministic_output",
                                "request_policy:all_shards",
                                "response_policy:special")
                        .summary(
                                "Returns the running function, and the library and function counts.")
                        .handler(this::stats),
                command("function|kill", 2, SINCE)
                        .flags(Flag.ALLOW_BUSY)
                        .tips("request_policy:all_shards", "response_policy:one_succeeded")
                        .summary("Stops the running function, unless it has written.")
                        .handler((_, _, reply) -> runner.kill(Script.Kind.FUNCTION, reply)));
        table.setCallFlags(this::callHasFlag, "fcall", "fcall_ro");
    }

    private static CommandBuilder writeSubcommand(String subcommand, int arity) {
        return command("function|" + subcommand, arity, SINCE)
                .flags(Flag.WRITE)
                .tips("request_policy:all_shards", "response_policy:all_succeeded");
    }

    private boolean callHasFlag(Call call, Flag flag) {
        Script function = functions.find(call.arg(1).toLatin1());
        return function == null
                ? call.command().has(flag)
                : Script.callHasFlag(call.command(), function.flags(), flag);
    }

    private void call(Call call, Db db, Reply reply) {
        runner.feedMonitors(call);
        Script function = functions.find(call.arg(1).toLatin1());
        if (function == null) {
            throw Errors.of("Function not found");
        }
        runner.run(
                function,
                call,
                ScriptDeclarations.checkKeyCount(
                        call, call.asLong(2, "Bad number of keys provided")));
    }

    /** A library from the AOF or a primary was accepted before, so it must not time out now. */
    private static boolean hasLoadTimeout(Call call) {
        Client client = Client.of(call);
        return client.connection() != null && !client.is(Client.Mode.PRIMARY);
    }

    private void load(Call call, Db db, Reply reply) {
        int last = call.count() - 1;
        for (int i = 2; i < last; i++) {
            if (!call.is(i, "REPLACE")) {
                throw Errors.of("Unknown option given: " + call.arg(i).toLatin1());
            }
        }
        reply.bulk(
                functions.load(
                        call.arg(last).toLatin1(),
                        last > 2 ? Policy.REPLACE : Policy.APPEND,
                        hasLoadTimeout(call)));
        call.propagateAsIs();
    }

    private void restore(Call call, Db db, Reply reply) {
        if (call.count() > 4) {
            throw Errors.subcommandSyntax(call);
        }
        Policy policy =
                call.count() == 3
                        ? Policy.APPEND
                        : Arrays.stream(Policy.values())
                                .filter(named -> call.is(3, named.name()))
                                .findAny()
                                .orElseThrow(() ->
                                        Errors.of(
                                                "Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE."));
        if (!versions.accepts(call.arg(2))) {
            throw Errors.of("DUMP payload version or checksum are wrong");
        }
        try {
            functions.restore(
                    DumpPayloads.restoreLibraries(call.arg(2)), policy, hasLoadTimeout(call));
        } catch (RdbException malformed) {
            throw Errors.of(String.valueOf(malformed.getMessage()));
        }
        call.propagateAsIs();
        reply.ok();
    }

    private void delete(Call call, Db db, Reply reply) {
        if (!functions.delete(call.arg(2).toLatin1())) {
            throw Errors.of("Library not found");
        }
        call.propagateAsIs();
        reply.ok();
    }

    private void flush(Call call, Db db, Reply reply) {
        if (call.count() > 3) {
            throw Errors.subcommandSyntax(call);
        }
        if (!ScriptDeclarations.hasValidFlushMode(call)) {
            throw Errors.of("FUNCTION FLUSH only supports SYNC|ASYNC option");
        }
        functions.flush();
        call.propagateAsIs();
        reply.ok();
    }

    private void list(Call call, Db db, Reply reply) {
        boolean withCode = false;
        Bytes pattern = null;
        for (int i = 2; i < call.count(); i++) {
            if (!withCode && call.is(i, "WITHCODE")) {
                withCode = true;
            } else if (pattern != null || !call.is(i, "LIBRARYNAME")) {
                throw Errors.of("Unknown argument " + call.arg(i).toLatin1());
            } else if (++i == call.count()) {
                throw Errors.of("library name argument was not given");
            } else {
                pattern = call.arg(i);
            }
        }
        int count = 0;
        reply.begin();
        for (Library library : functions.libraries()) {
            if (pattern == null || Glob.matchesIgnoringCase(pattern, Bytes.of(library.name()))) {
                writeLibrary(library, withCode, reply);
                count++;
            }
        }
        reply.endArray(count);
    }

    private static void writeLibrary(Library library, boolean withCode, Reply reply) {
        reply.map(withCode ? 4 : 3);
        writeField("library_name", library.name(), reply);
        writeField("engine", ENGINE, reply);
        reply.bulk("functions");
        reply.array(library.functions().size());
        for (Library.RegisteredFunction member : library.functions().values()) {
            reply.map(3);
            writeField("name", member.script().name(), reply);
            writeField("description", member.description(), reply);
            Set<ScriptFlag> flags = requireNonNull(member.script().flags());
            reply.bulk("flags");
            reply.set(flags.size());
            flags.forEach(flag -> reply.status(flag.text()));
        }
        if (withCode) {
            writeField("library_code", library.source(), reply);
        }
    }

    private static void writeField(String name, @Nullable String value, Reply reply) {
        reply.bulk(name);
        if (value == null) {
            reply.nullValue();
        } else {
            reply.bulk(Bytes.ofLatin1(value));
        }
    }

    private void stats(Call call, Db db, Reply reply) {
        ScriptWatchdog watchdog = runner.watchdog();
        Script running = watchdog.script();
        if (running != null && running.kind() == Script.Kind.SCRIPT) {
            throw new CommandException(running.kind().busyError());
        }
        reply.map(2);
        reply.bulk("running_script");
        if (running == null) {
            reply.nullValue();
        } else {
            reply.map(3);
            writeField("name", running.name(), reply);
            reply.bulk("command");
            reply.array(watchdog.call().count());
            IntStream.range(0, watchdog.call().count())
                    .forEach(i -> reply.bulk(watchdog.call().arg(i)));
            reply.bulk("duration_ms");
            reply.integer(watchdog.getElapsedMillis());
        }
        reply.bulk("engines");
        reply.map(1);
        reply.bulk(ENGINE);
        reply.map(2);
        reply.bulk("libraries_count");
        reply.integer(functions.libraries().size());
        reply.bulk("functions_count");
        reply.integer(functions.getFunctionCount());
    }
}
