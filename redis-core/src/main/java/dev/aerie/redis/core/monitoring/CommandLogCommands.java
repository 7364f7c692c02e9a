package dev.aerie.redis.core.monitoring;

import static dev.aerie.redis.api.Flag.ADMIN;
import static dev.aerie.redis.api.Flag.LOADING;
import static dev.aerie.redis.api.Flag.STALE;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.command.CommandTable;
import java.util.List;

/** Redis's SLOWLOG and Valkey's COMMANDLOG, whose type {@code slow} is the same log. */
public final class CommandLogCommands {
    private static final int DEFAULT_COUNT = 10;
    private static final String TYPE_SYNTAX = "(SLOW|LARGE-REQUEST|LARGE-REPLY)";

    private final CommandLogs logs;

    public CommandLogCommands(CommandLogs logs) {
        this.logs = logs;
    }

    public void register(CommandTable commands) {
        commands.add(
                Command.named("slowlog")
                        .since("2.2.12")
                        .summary("Shows the commands that took long.")
                        .container(),
                declareGet("slowlog", "2.2.12", -2)
                        .summary("Lists the latest slow commands: 10 by default, or all for -1.")
                        .syntax("[count:integer]")
                        .handler(this::getSlowLog),
                declareLen("slowlog", "2.2.12", 2)
                        .summary("Counts the commands in the slow log.")
                        .handler((_, _, reply) -> reply.integer(logs.slowCalls.size())),
                declareReset("slowlog", "2.2.12", 2)
                        .summary("Empties the slow log.")
                        .handler((_, _, reply) -> resetLog(logs.slowCalls, reply)),
                Command.named("commandlog")
                        .since("8.1.0")
                        .summary(
                                "Shows the commands that were slow, or had a large request or reply.")
                        .container(),
                declareGet("commandlog", "8.1.0", 4)
                        .summary("Lists the latest entries of one log, or all for -1.")
                        .syntax("count:integer " + TYPE_SYNTAX)
                        .handler(this::getCommandLog),
                declareLen("commandlog", "8.1.0", 3)
                        .summary("Counts the entries of one log.")
                        .syntax(TYPE_SYNTAX)
                        .handler((call, _, reply) -> reply.integer(parseLogType(call, 2).size())),
                declareReset("commandlog", "8.1.0", 3)
                        .summary("Empties one log.")
                        .syntax(TYPE_SYNTAX)
                        .handler((call, _, reply) -> resetLog(parseLogType(call, 2), reply)));
    }

    private static CommandBuilder declareGet(String container, String since, int arity) {
        return declareSubcommand(container + "|get", since, arity)
                .tips("request_policy:all_nodes", "nondeterministic_output");
    }

    private static CommandBuilder declareLen(String container, String since, int arity) {
        return declareSubcommand(container + "|len", since, arity)
                .tips(
                        "request_policy:all_nodes",
                        "response_policy:agg_sum",
                        "nondeterministic_output");
    }

    private static CommandBuilder declareReset(String container, String since, int arity) {
        return declareSubcommand(container + "|reset", since, arity)
                .tips("request_policy:all_nodes", "response_policy:all_succeeded");
    }

    private static CommandBuilder declareSubcommand(String name, String since, int arity) {
        return Command.named(name).arity(arity).since(since).flags(ADMIN, LOADING, STALE);
    }

    private void getSlowLog(Call call, Db db, Reply reply) {
        if (call.count() > 3) {
            throw Errors.subcommandSyntax(call);
        }
        writeEntries(
                logs.slowCalls.getLatest(call.count() == 2 ? DEFAULT_COUNT : parseCount(call)),
                true,
                reply);
    }

    private void getCommandLog(Call call, Db db, Reply reply) {
        long count = parseCount(call);
        writeEntries(parseLogType(call, 3).getLatest(count), false, reply);
    }

    private static long parseCount(Call call) {
        return call.asLong(2, -1, Long.MAX_VALUE, "count should be greater than or equal to -1");
    }

    private CommandLog parseLogType(Call call, int index) {
        if (call.is(index, "SLOW")) {
            return logs.slowCalls;
        }
        if (call.is(index, "LARGE-REQUEST")) {
            return logs.largeRequests;
        }
        if (call.is(index, "LARGE-REPLY")) {
            return logs.largeReplies;
        }
        throw Errors.of("type should be one of the following: slow, large-request, large-reply");
    }

    private static void writeEntries(
            List<CommandLog.Entry> entries, boolean hasSlowLogFields, Reply reply) {
        reply.array(entries.size());
        for (CommandLog.Entry entry : entries) {
            CommandLog.LoggedCall call = entry.call();
            reply.array(hasSlowLogFields ? 8 : 6);
            reply.integer(entry.id());
            reply.integer(call.unixSeconds());
            reply.integer(entry.value());
            reply.array(call.arguments().size());
            call.arguments().forEach(reply::bulk);
            reply.bulk(call.address());
            reply.bulk(call.clientName());
            if (hasSlowLogFields) {
                reply.integer(call.argumentCount());
                reply.integer(entry.cpuMicros());
            }
        }
    }

    private static void resetLog(CommandLog log, Reply reply) {
        log.clear();
        reply.ok();
    }
}
