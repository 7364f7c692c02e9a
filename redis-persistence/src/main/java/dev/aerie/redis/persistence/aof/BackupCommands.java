package dev.aerie.redis.persistence.aof;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandBuilder;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.client.Invocation;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.InfoRegistry;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The BACKUP command, and its INFO field. */
final class BackupCommands {
    private final BackupManager backups;

    BackupCommands(BackupManager backups) {
        this.backups = backups;
    }

    void register(CommandTable commands, InfoRegistry info) {
        info.section(
                "persistence",
                fields -> fields.add("backup_in_progress", backups.isInProgress() ? 1 : 0));
        commands.add(
                Command.named("backup")
                        .arity(2)
                        .since("8.10.0")
                        .summary("Creates online backups in the format of a multi-part AOF.")
                        .container(),
                declare("start", Flag.NOSCRIPT)
                        .summary(
                                "Starts a backup in `backupdirname`: a snapshot, and the writes after it.")
                        .handler((call, _, reply) -> {
                            backups.start(((Invocation) call).isNested());
                            reply.ok();
                        }),
                declareTransition(
                        "seal", "Completes the backup with the writes so far.", backups::seal),
                declareTransition(
                        "abort",
                        "Cancels an unsealed backup and deletes its files.",
                        backups::abort),
                declareTransition(
                        "cleanup", "Deletes the files of a sealed backup.", backups::cleanUp),
                declare("status", Flag.STALE)
                        .summary("Returns the state, error, start time and end time of the backup.")
                        .handler((_, _, reply) -> replyWithStatus(reply)),
                declare("list", Flag.STALE)
                        .summary("Returns the absolute paths of the backup's complete files.")
                        .handler((_, _, reply) -> replyWithFiles(reply)));
    }

    private static CommandBuilder declare(String name, Flag flag) {
        return Command.named("backup|" + name).arity(2).since("8.10.0").flags(Flag.ADMIN, flag);
    }

    private static Command declareTransition(String name, String summary, Runnable transition) {
        return declare(name, Flag.NOSCRIPT)
                .summary(summary)
                .handler((_, _, reply) -> {
                    transition.run();
                    reply.ok();
                });
    }

    private void replyWithStatus(Reply reply) {
        BackupManager.Status status = backups.getStatus();
        reply.map(4);
        reply.bulk("state");
        reply.bulk(status.state().name().toLowerCase(Locale.ROOT));
        reply.bulk("error");
        reply.bulk(status.error());
        reply.bulk("start_time");
        reply.integer(status.startSeconds());
        reply.bulk("end_time");
        reply.integer(status.endSeconds());
    }

    private void replyWithFiles(Reply reply) {
        List<Path> files = backups.getImmutableFiles();
        reply.array(files.size());
        files.forEach(file -> reply.bulk(file.toAbsolutePath().toString()));
    }
}
