package dev.aerie.redis.admin.info;

import dev.aerie.redis.api.Call;
import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.core.command.CommandTable;
import dev.aerie.redis.core.info.InfoRegistry;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** INFO, with the sections on the process. */
public final class InfoCommand {
    private InfoCommand() {}

    public static void register(CommandTable commands, InfoRegistry info) {
        info.section("cpu", new CpuSection()::addInfoFields);
        info.section("jvm", JvmSection::addInfoFields);
        commands.add(
                Command.named("info")
                        .since("1.0.0")
                        .summary("Reports the server's state and statistics, by section.")
                        .syntax("[section...]")
                        .flags(Flag.LOADING, Flag.STALE)
                        .acl(Category.DANGEROUS)
                        .tips(
                                "nondeterministic_output",
                                "request_policy:all_shards",
                                "response_policy:special")
                        .handler((call, _, reply) ->
                                reply.verbatim("txt", Bytes.of(info.render(parseSections(call))))));
    }

    private static Set<String> parseSections(Call call) {
        Set<String> sections = new HashSet<>();
        for (int i = 1; i < call.count(); i++) {
            sections.add(call.arg(i).toLatin1().toLowerCase(Locale.ROOT));
        }
        return sections;
    }
}
