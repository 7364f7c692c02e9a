package dev.aerie.redis.core.command;

import dev.aerie.redis.config.Directive;
import dev.aerie.redis.config.DirectiveList;
import dev.aerie.redis.config.SettingRegistry;
import java.util.ArrayList;
import java.util.List;

/** The {@code rename-command} directives of one server. */
public final class CommandRenames implements DirectiveList {
    private record Rename(List<String> arguments, CommandEntry command) {}

    private final CommandTable commands;
    private final List<Rename> renames = new ArrayList<>();

    private CommandRenames(CommandTable commands) {
        this.commands = commands;
    }

    /** Applies the directives, once every command has been declared. */
    public static void applyDirectives(CommandTable commands, SettingRegistry settings) {
        var list = new CommandRenames(commands);
        for (Directive directive : settings.declareList("rename-command", list)) {
            list.renames.add(new Rename(directive.arguments(), list.commands.rename(directive)));
        }
    }

    /** Leaves out the commands of unloaded modules, which a restart could not rename. */
    @Override
    public List<List<String>> getEntries() {
        return renames.stream()
                .filter(rename -> commands.findDeclared(rename.command.name()) == rename.command)
                .map(Rename::arguments)
                .toList();
    }
}
