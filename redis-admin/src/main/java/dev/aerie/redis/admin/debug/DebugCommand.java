package dev.aerie.redis.admin.debug;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Db;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.api.setting.Setting;
import dev.aerie.redis.api.setting.Settings;
import dev.aerie.redis.core.client.ProtectedAccess;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.command.DebugSubcommands;

/** DEBUG, which dispatches to the {@link DebugSubcommands}. */
public final class DebugCommand {
    private final DebugSubcommands subcommands;
    private final Setting<ProtectedAccess> permission;

    public DebugCommand(DebugSubcommands subcommands, Settings settings) {
        this.subcommands = subcommands;
        permission =
                Setting.ofChoice("enable-debug-command", ProtectedAccess.NO)
                        .with(Setting.Trait.IMMUTABLE)
                        .summary("Which clients may use DEBUG: none, all, or local ones.")
                        .declareIn(settings);
    }

    public void register(CommandTable commands) {
        commands.add(
                Command.named("debug")
                        .arity(-2)
                        .since("1.0.0")
                        .summary("Inspects and controls the server's internals, for tests.")
                        .syntax("subcommand [argument...]")
                        .flags(Flag.ADMIN, Flag.NOSCRIPT, Flag.LOADING, Flag.STALE)
                        .handler(this::dispatch));
        subcommands.add("HELP", 2, "Lists the subcommands.", (_, _, reply) -> writeHelp(reply));
    }

    private void dispatch(Call call, Db db, Reply reply) {
        ProtectedAccess.requireAllowed(permission, "DEBUG", call);
        DebugSubcommands.Subcommand subcommand = subcommands.find(call.arg(1).toLatin1());
        if (subcommand == null || !subcommand.acceptsArgumentCount(call.count())) {
            throw Errors.subcommandSyntax(call);
        }
        subcommand.handler().handle(call, db, reply);
    }

    private void writeHelp(Reply reply) {
        reply.array(1 + 2L * subcommands.getAll().size());
        reply.status("DEBUG <subcommand> [<arg> [value] [opt] ...]. Subcommands are:");
        for (DebugSubcommands.Subcommand subcommand : subcommands.getAll()) {
            reply.status(subcommand.usage());
            reply.status("    " + subcommand.summary());
        }
    }
}
