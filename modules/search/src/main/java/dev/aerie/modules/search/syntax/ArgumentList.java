package dev.aerie.modules.search.syntax;

import dev.aerie.redis.api.Args;
import dev.aerie.redis.api.bytes.Bytes;
import java.util.List;

/** Arguments that do not belong to a running call. */
public record ArgumentList(List<Bytes> arguments) implements Args {
    @Override
    public int count() {
        return arguments.size();
    }

    @Override
    public Bytes arg(int index) {
        return arguments.get(index);
    }
}
