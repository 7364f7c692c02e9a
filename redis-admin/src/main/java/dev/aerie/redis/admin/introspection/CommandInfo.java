package dev.aerie.redis.admin.introspection;

import dev.aerie.redis.api.Category;
import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.KeyFlag;
import dev.aerie.redis.api.KeySpec;
import dev.aerie.redis.api.KeySpec.AfterKeyword;
import dev.aerie.redis.api.KeySpec.AtIndex;
import dev.aerie.redis.api.KeySpec.Counted;
import dev.aerie.redis.api.KeySpec.Range;
import dev.aerie.redis.api.KeySpec.Unknown;
import dev.aerie.redis.api.Reply;
import dev.aerie.redis.core.command.CommandEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Writes one command's entry of COMMAND INFO. */
final class CommandInfo {
    private CommandInfo() {}

    static void write(CommandEntry entry, Reply reply) {
        Command command = entry.command();
        var range = KeyRange.of(command.keySpecs());
        reply.array(10);
        reply.bulk(entry.name());
        reply.integer(command.arity());
        writeStatuses(flagNames(command, range.movable()), reply);
        reply.integer(range.first());
        reply.integer(range.last());
        reply.integer(range.step());
        writeStatuses(entry.aclCategories().stream().map(name -> "@" + name).toList(), reply);
        reply.set(command.tips().size());
        command.tips().forEach(reply::bulk);
        reply.set(command.keySpecs().size());
        command.keySpecs().forEach(spec -> writeKeySpec(spec, reply));
        if (entry.subcommands().isEmpty()) {
            reply.set(0);
        } else {
            reply.array(entry.subcommands().size());
            entry.subcommands().forEach(subcommand -> write(subcommand, reply));
        }
    }

    static void writeKeyFlags(Set<KeyFlag> flags, Reply reply) {
        writeStatuses(
                flags.stream()
                        .sorted()
                        .map(flag ->
                                flag.compareTo(KeyFlag.RM) <= 0 ? flag.name() : lowerCase(flag))
                        .toList(),
                reply);
    }

    static void writeStatuses(List<String> names, Reply reply) {
        reply.set(names.size());
        names.forEach(reply::status);
    }

    private static List<String> flagNames(Command command, boolean movableKeys) {
        List<String> names = new ArrayList<>();
        for (Flag flag : Flag.values()) {
            if (flag == Flag.ALLOW_BUSY && movableKeys) {
                names.add("movablekeys");
            }
            if (flag == Flag.ADMIN && !command.docs().module().isEmpty()) {
                names.add("module");
            }
            if (command.has(flag) && flag != Flag.MAY_REPLICATE) {
                names.add(lowerCase(flag));
            }
        }
        if (command.categories().contains(Category.SCRIPTING) && !command.keySpecs().isEmpty()) {
            names.add("script_runner"); // EVAL, FCALL and their variants
        }
        return names;
    }

    private static void writeKeySpec(KeySpec spec, Reply reply) {
        reply.map(3);
        reply.bulk("flags");
        writeKeyFlags(spec.flags(), reply);
        reply.bulk("begin_search");
        switch (spec.start()) {
            case AtIndex(int index) -> {
                beginSearch("index", 1, reply);
                writeField("index", index, reply);
            }
            case AfterKeyword(String keyword, int searchFrom) -> {
                beginSearch("keyword", 2, reply);
                reply.bulk("keyword");
                reply.bulk(keyword);
                writeField("startfrom", searchFrom, reply);
            }
            case Unknown() -> beginSearch("unknown", 0, reply);
        }
        reply.bulk("find_keys");
        switch (spec.extent()) {
            case Range(int last, int step, int limit) -> {
                beginSearch("range", 3, reply);
                writeField("lastkey", last, reply);
                writeField("keystep", step, reply);
                writeField("limit", limit, reply);
            }
            case Counted(), KeySpec.CountedPairs() -> {
                beginSearch("keynum", 3, reply);
                writeField("keynumidx", 0, reply);
                writeField("firstkey", 1, reply);
                writeField("keystep", spec.extent() instanceof Counted ? 1 : 2, reply);
            }
            case Unknown() -> beginSearch("unknown", 0, reply);
        }
    }

    private static void beginSearch(String type, int fieldCount, Reply reply) {
        reply.map(2);
        reply.bulk("type");
        reply.bulk(type);
        reply.bulk("spec");
        reply.map(fieldCount);
    }

    private static void writeField(String name, int value, Reply reply) {
        reply.bulk(name);
        reply.integer(value);
    }

    private static String lowerCase(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
