package dev.aerie.redis.store.module;

import dev.aerie.redis.api.Errors;
import dev.aerie.redis.api.value.ObjectValue;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.keyspace.ValueView;
import org.jspecify.annotations.Nullable;

/** A handle on a module value that is a Java object. */
final class ObjectView extends ValueView implements ObjectValue<Object> {
    private final ModuleType moduleType;
    private final ObjectEncoding objects;

    ObjectView(KeyHandle handle, ModuleType moduleType, ObjectEncoding objects) {
        super(handle, moduleType.type());
        this.moduleType = moduleType;
        this.objects = objects;
    }

    @Override
    public @Nullable Object get() {
        return checkedEncoding() == null ? null : objects.getObject(handle.body());
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // replacing an object with itself must not free it
    public void set(Object object) {
        if (handle.encoding() == objects && objects.getObject(handle.body()) == object) {
            edit(_ -> {});
            return;
        }
        handle.beforeWrite(); // rejects a read handle before the object is stored
        handle.convert(objects, objects.add(moduleType, object));
    }

    @Override
    public void edit(Editor<Object> editor) {
        if (checkedEncoding() == null) {
            throw Errors.noSuchKey();
        }
        handle.beforeWrite();
        long body = handle.body();
        try {
            editor.change(objects.getObject(body));
        } finally {
            objects.updateMemoryUsage(body);
        }
    }
}
