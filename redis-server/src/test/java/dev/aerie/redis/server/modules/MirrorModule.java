package dev.aerie.redis.server.modules;

import dev.aerie.redis.api.Command;
import dev.aerie.redis.api.CommandModule;
import dev.aerie.redis.api.Flag;
import dev.aerie.redis.api.Registrar;
import dev.aerie.redis.api.host.DatasetLocal;
import dev.aerie.redis.api.host.KeyspaceObserver;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.api.value.Value;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Mirrors all strings through a keyspace observer. MIRROR lists them as {@code db:key=value}. */
public final class MirrorModule implements CommandModule {
    /** The causes of changes, and what has happened to each dataset's mirror. */
    final List<String> events = new CopyOnWriteArrayList<>();

    public MirrorModule() {}

    @Override
    public void install(Registrar registrar) {
        DatasetLocal<Mirror> mirror =
                registrar.addDatasetLocal(
                        Mirror::new, each -> events.add("discard " + each.list()));
        registrar.observeKeyspace(mirror, type -> type == Type.STRING);
        registrar.add(
                Command.named("mirror")
                        .flags(Flag.READONLY)
                        .handler((_, _, reply) -> reply.bulk(mirror.get().list())));
    }

    private final class Mirror implements KeyspaceObserver {
        private final Map<Integer, Map<String, String>> databases = new TreeMap<>();

        @Override
        public void onKeyChanged(int database, Value value, Cause cause) {
            events.add(cause + " " + value.key());
            if (value.type() == Type.STRING) {
                getStrings(database)
                        .put(value.key().toString(), value.as(Type.STRING).bytes().toString());
            } else {
                getStrings(database).remove(value.key().toString());
            }
        }

        @Override
        public void onFlush(int database) {
            databases.remove(database);
        }

        @Override
        public void onSwap(int firstDatabase, int secondDatabase) {
            Map<String, String> first = getStrings(firstDatabase);
            databases.put(firstDatabase, getStrings(secondDatabase));
            databases.put(secondDatabase, first);
        }

        private Map<String, String> getStrings(int database) {
            return databases.computeIfAbsent(database, _ -> new TreeMap<>());
        }

        String list() {
            var text = new StringJoiner(" ");
            databases.forEach((database, strings) ->
                    strings.forEach((key, value) -> text.add(database + ":" + key + "=" + value)));
            return text.toString();
        }
    }
}
