package dev.aerie.redis.testkit;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The COMMAND DOCS entry of a command, a subcommand or an argument. */
public record CommandDoc(String name, Map<String, Frame> fields) {
    /** Every command and subcommand of a server, by name. */
    public static List<CommandDoc> listAll(Client server) {
        var all = new ArrayList<CommandDoc>();
        collect(server.call("COMMAND DOCS"), all);
        all.sort(Comparator.comparing(CommandDoc::name));
        return all;
    }

    private static void collect(Frame commands, List<CommandDoc> all) {
        toMap(commands)
                .forEach((name, docs) -> {
                    all.add(new CommandDoc(name, toMap(docs)));
                    Frame subcommands = all.getLast().fields.get("subcommands");
                    if (subcommands != null) {
                        collect(subcommands, all);
                    }
                });
    }

    private static Map<String, Frame> toMap(Frame map) {
        var pairs = new HashMap<String, Frame>();
        for (int i = 0; i < map.items().size(); i += 2) {
            pairs.put(map.item(i).text(), map.item(i + 1));
        }
        return pairs;
    }

    /** The field's text, which is empty if there is no such field. */
    public String text(String field) {
        return fields.containsKey(field) ? fields.get(field).text() : "";
    }

    public boolean hasFlag(String flag) {
        return fields.containsKey("flags") && fields.get("flags").texts().contains(flag);
    }

    public List<CommandDoc> arguments() {
        return fields.containsKey("arguments")
                ? fields.get("arguments").items().stream()
                        .map(each -> new CommandDoc(each.field("name").text(), toMap(each)))
                        .toList()
                : List.of();
    }
}
