package dev.aerie.redis.persistence.save;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandException;
import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandTable;
import java.util.function.BooleanSupplier;

/** SAVE, BGSAVE and LASTSAVE. */
public final class SaveCommands {
    private static final String ALREADY_SAVING = "Background save already in progress";

    private final RdbSaver saver;
    private final BooleanSupplier isRewriting;

    public SaveCommands(RdbSaver saver, BooleanSupplier isRewriting) {
        this.saver = saver;
        this.isRewriting = isRewriting;
    }

    public void register(CommandTable commands) {
        commands.add(
                Command.named("save")
                        .arity(1)
                        .since("1.0.0")
                        .summary("Writes the RDB file synchronously, blocking all clients.")
                        .flags(Flag.ADMIN, Flag.NOSCRIPT, Flag.NO_ASYNC_LOADING, Flag.NO_MULTI)
                        .handler((_, _, reply) -> save(reply)),
                Command.named("bgsave")
                        .arity(-1)
                        .since("1.0.0")
                        .summary("Writes the RDB file in the background.")
                        .syntax("[SCHEDULE|CANCEL]")
                        .flags(Flag.ADMIN, Flag.NOSCRIPT, Flag.NO_ASYNC_LOADING)
                        .handler((call, _, reply) -> reply.status(saveInBackground(call))),
                Command.named("lastsave")
                        .arity(1)
                        .since("1.0.0")
                        .summary("Returns the Unix time of the last successful save, in seconds.")
                        .flags(Flag.LOADING, Flag.STALE, Flag.FAST)
                        .acl(Category.ADMIN, Category.DANGEROUS)
                        .tips("nondeterministic_output")
                        .handler((_, _, reply) -> reply.integer(saver.getLastSaveSeconds())));
    }

    private void save(Reply reply) {
        if (saver.isSaving()) {
            throw Errors.of(ALREADY_SAVING);
        }
        if (!saver.save()) {
            throw new CommandException("ERR");
        }
        reply.ok();
    }

    private String saveInBackground(Call call) {
        if (call.count() == 2 && call.is(1, "CANCEL")) {
            return cancelSave();
        }
        if (call.count() > 2 || (call.count() == 2 && !call.is(1, "SCHEDULE"))) {
            throw Errors.syntax();
        }
        if (saver.isSaving()) {
            throw Errors.of(ALREADY_SAVING);
        }
        if (((Invocation) call).isNested() || (isRewriting.getAsBoolean() && call.count() == 2)) {
            saver.scheduleSave();
            return "Background saving scheduled";
        }
        if (isRewriting.getAsBoolean()) {
            throw Errors.of(
                    "Another child process is active (AOF?): can't BGSAVE right now. Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.");
        }
        saver.saveInBackground();
        return "Background saving started";
    }

    private String cancelSave() {
        if (saver.cancelSave()) {
            return "Background saving cancelled";
        }
        if (saver.unscheduleSave()) {
            return "Scheduled background saving cancelled";
        }
        throw Errors.of("Background saving is currently not in progress or scheduled");
    }
}
