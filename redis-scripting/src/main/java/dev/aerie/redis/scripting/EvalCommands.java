package dev.aerie.redis.scripting;

import static dev.aerie.redis.scripting.ScriptDeclarations.command;
import static dev.aerie.redis.scripting.ScriptDeclarations.declareReadOnlyScriptCommand;
import static dev.aerie.redis.scripting.ScriptDeclarations.declareScriptCommand;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.command.CommandTable;

/** EVAL, EVALSHA, their read-only variants, and SCRIPT. */
final class EvalCommands {
    private static final int SHA_LENGTH = 40;

    private final ScriptRunner runner;
    private final ScriptCache scripts;

    EvalCommands(ScriptRunner runner, ScriptCache scripts) {
        this.runner = runner;
        this.scripts = scripts;
    }

    void register(CommandTable table) {
        table.add(
                declareScriptCommand("eval", "2.6.0", "script")
                        .summary("Runs a Lua script.")
                        .handler(this::eval),
                declareReadOnlyScriptCommand("eval_ro", "7.0.0", "script")
                        .summary("Runs a Lua script that may not write.")
                        .handler(this::eval),
                declareScriptCommand("evalsha", "2.6.0", "sha1")
                        .summary("Runs a cached script, named by its SHA-1.")
                        .handler(this::evalSha),
                declareReadOnlyScriptCommand("evalsha_ro", "7.0.0", "sha1")
                        .summary("Runs a cached script that may not write.")
                        .handler(this::evalSha),
                Command.named("script")
                        .arity(-2)
                        .since("2.6.0")
                        .group("scripting")
                        .summary("Manages the cache of Lua scripts.")
                        .container(),
                command("script|load", 3, "2.6.0")
                        .flags(Flag.STALE)
                        .syntax("script")
                        .tips("request_policy:all_nodes", "response_policy:all_succeeded")
                        .summary("Caches a script without running it, and returns its SHA-1.")
                        .handler((call, _, reply) ->
                                reply.bulk(scripts.load(call.arg(2).toLatin1()).name())),
                command("script|exists", -3, "2.6.0")
                        .syntax("sha1...")
                        .tips("request_policy:all_shards", "response_policy:agg_logical_and")
                        .summary("Returns whether each script is cached.")
                        .handler(this::exists),
                command("script|flush", -2, "2.6.0")
                        .syntax("[ASYNC|SYNC]")
                        .tips("request_policy:all_nodes", "response_policy:all_succeeded")
                        .summary("Empties the script cache.")
                        .handler(this::flush),
                command("script|kill", 2, "2.6.0")
                        .flags(Flag.ALLOW_BUSY)
                        .tips("request_policy:all_shards", "response_policy:one_succeeded")
                        .summary("Stops the running script, unless it has written.")
                        .handler((_, _, reply) -> runner.kill(Script.Kind.SCRIPT, reply)),
                command("script|debug", 3, "3.2.0")
                        .syntax("(YES|SYNC|NO)")
                        .summary(
                                "Sets the debug mode. There is no debugger: YES is rejected, and SYNC has no effect.")
                        .handler(EvalCommands::debug));
        table.setCallFlags(this::sourceCallHasFlag, "eval", "eval_ro");
        table.setCallFlags(this::shaCallHasFlag, "evalsha", "evalsha_ro");
    }

    private boolean sourceCallHasFlag(Call call, Flag flag) {
        try {
            String source = call.arg(1).toLatin1();
            return Script.callHasFlag(
                    call.command(),
                    Shebang.isPresent(source) ? Shebang.ofScript(source).flags() : null,
                    flag);
        } catch (CommandException _) {
            return call.command().has(flag); // running it will report the error
        }
    }

    private boolean shaCallHasFlag(Call call, Flag flag) {
        Script script = scripts.find(call.arg(1).toLatin1());
        return script == null
                ? call.command().has(flag)
                : Script.callHasFlag(call.command(), script.flags(), flag);
    }

    private void eval(Call call, Db db, Reply reply) {
        runner.feedMonitors(call);
        int keyCount = ScriptDeclarations.checkKeyCount(call, call.asLong(2));
        runner.run(scripts.getOrCompile(call.arg(1).toLatin1()), call, keyCount);
    }

    private void evalSha(Call call, Db db, Reply reply) {
        runner.feedMonitors(call);
        if (call.arg(1).length() != SHA_LENGTH) {
            throw noScript();
        }
        int keyCount = ScriptDeclarations.checkKeyCount(call, call.asLong(2));
        Script script = scripts.findAndTouch(call.arg(1).toLatin1());
        if (script == null) {
            throw noScript();
        }
        runner.run(script, call, keyCount);
    }

    private static CommandException noScript() {
        return new CommandException("NOSCRIPT No matching script. Please use EVAL.");
    }

    private void exists(Call call, Db db, Reply reply) {
        reply.array(call.count() - 2);
        for (int i = 2; i < call.count(); i++) {
            reply.oneIf(scripts.find(call.arg(i).toLatin1()) != null);
        }
    }

    private void flush(Call call, Db db, Reply reply) {
        if (!ScriptDeclarations.hasValidFlushMode(call)) {
            throw Errors.of("SCRIPT FLUSH only support SYNC|ASYNC option");
        }
        scripts.flush();
        reply.ok();
    }

    private static void debug(Call call, Db db, Reply reply) {
        if (call.is(2, "YES")) {
            throw Errors.of(
                    "This server has no Lua debugger, and would not undo the script's writes");
        }
        if (!call.is(2, "NO") && !call.is(2, "SYNC")) {
            throw Errors.of("Use SCRIPT DEBUG YES/SYNC/NO");
        }
        reply.ok();
    }
}
