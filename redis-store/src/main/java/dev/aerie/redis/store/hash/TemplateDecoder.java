package dev.aerie.redis.store.hash;

import static dev.aerie.redis.api.value.Value.NO_DEADLINE;
import static dev.aerie.redis.store.hash.TemplateRegistry.NO_TEMPLATE;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.bytes.Longs;
import dev.aerie.redis.store.keyspace.KeyHandle;
import dev.aerie.redis.store.listpack.ListpackReader;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbInput;
import dev.aerie.redis.store.rdb.ValueDecoder;
import org.agrona.collections.Long2LongHashMap;

/**
 * Decodes template hashes, and the template records that those in a file refer to. A hash that
 * exceeds the limits of {@link TemplateStore} becomes a plain one.
 */
final class TemplateDecoder implements AutoCloseable {
    private static final int MAX_NAME_BYTES = 1 << 30;

    /** What the next step reads. */
    private enum State {
        NAMES_HEADER,
        NAME,
        REFERENCE,
        VALUE_LISTPACK,
        VALUE
    }

    private final TemplateStore templates;
    private final TemplateRegistry registry;
    private final TemplateNames referencedNames;
    private final RdbInput.StringHolder string = new RdbInput.StringHolder();
    private final ListpackReader listpack = new ListpackReader();
    private final StringList names = new StringList();
    private final StringList values = new StringList();

    /** From the ids in the file to those of the templates, which are held until {@link #close}. */
    private final Long2LongHashMap localIds = new Long2LongHashMap(NO_TEMPLATE);

    private State state = State.NAMES_HEADER;
    private int rdbType;
    private long fieldCount;

    /** The template that the hash refers to, or {@code NO_TEMPLATE} if it has {@link #names}. */
    private int id;

    /** The number of values that have been moved to a plain hash. */
    private int spilledCount;

    TemplateDecoder(HashType valueType) {
        templates = valueType.templates;
        registry = templates.registry;
        referencedNames = new TemplateNames(valueType.context);
    }

    boolean hasReadTemplates() {
        return !localIds.isEmpty();
    }

    ValueDecoder.RecordDecoder beginTemplate(RdbInput in) {
        long fileId = in.readCount();
        fieldCount = in.readCount();
        if (fieldCount == 0 || localIds.containsKey(fileId)) {
            throw new RdbException(
                    "Hash template ID "
                            + fileId
                            + (fieldCount == 0 ? " has zero fields" : " is defined twice"));
        }
        names.clear();
        return input -> {
            addName(input.readString(string));
            if (names.size() == fieldCount) {
                localIds.put(fileId, registry.acquire(names));
            }
            return names.size() == fieldCount;
        };
    }

    void beginValue(int rdbType) {
        this.rdbType = rdbType;
        id = NO_TEMPLATE;
        spilledCount = 0;
        names.clear();
        values.clear();
        state =
                switch (rdbType) {
                    case HashRdbTypes.TEMPLATE_LISTPACK_REFERENCE -> State.VALUE_LISTPACK;
                    case HashRdbTypes.TEMPLATE_ARRAY_REFERENCE -> State.REFERENCE;
                    default -> State.NAMES_HEADER;
                };
    }

    /** As {@link ValueDecoder#decodeStep}. */
    boolean decodeStep(RdbInput in, HashView hash) {
        switch (state) {
            case NAMES_HEADER -> readNamesHeader(in);
            case NAME -> addName(in.readString(string));
            case REFERENCE -> {
                resolveReference(in.readLength());
                state = State.VALUE;
            }
            case VALUE_LISTPACK -> readValueListpack(in.readString(string), hash);
            case VALUE -> addValue(in.readString(string), hash);
        }
        if (state == State.NAME && names.size() == fieldCount) {
            state = rdbType == HashRdbTypes.TEMPLATE_ARRAY ? State.VALUE : State.VALUE_LISTPACK;
        }
        boolean isComplete = spilledCount + values.size() == fieldCount;
        if (isComplete && (spilledCount > 0 || !tryWrite(hash.handle()))) {
            spillValues(hash);
        }
        return isComplete;
    }

    private void readNamesHeader(RdbInput in) {
        long format = in.readLength();
        if (format == HashRdbTypes.NAMES_AS_STRINGS) {
            fieldCount = in.readCount();
        } else {
            RdbException.check(
                    format == HashRdbTypes.NAMES_AS_LISTPACK, "Unknown template fields format");
            for (listpack.open(in.readString(string)); listpack.next(); ) {
                addName(listpack.text());
            }
            fieldCount = names.size();
        }
        RdbException.check(fieldCount > 0, "A hash has a template with zero fields");
        state = State.NAME;
    }

    private void addName(Bytes name) {
        RdbException.check(
                name.length() + 16L * names.size() < MAX_NAME_BYTES - names.encodedBytes(),
                "A template's field names and their index exceed 1 GB");
        names.add(name);
        RdbException.check(names.endsAscending(), "Hash template fields not strictly sorted");
    }

    private void resolveReference(long fileId) {
        id = fileId < 0 ? NO_TEMPLATE : (int) localIds.get(fileId);
        if (id == NO_TEMPLATE) {
            throw new RdbException(
                    "Invalid hash template ID "
                            + fileId
                            + ": it must be defined earlier in the file, and is not valid in a DUMP payload");
        }
        fieldCount = registry.getFieldCount(id);
    }

    private void readValueListpack(Bytes packed, HashView hash) {
        int elementCount = listpack.countElements(packed);
        RdbException.check(elementCount > 0, "The template-listpack is empty");
        Bytes first = listpack.open(packed).nextText();
        RdbException.check(
                Longs.isValid(first), "The template-listpack's first entry is not an integer");
        if (rdbType == HashRdbTypes.TEMPLATE_LISTPACK_REFERENCE) {
            resolveReference(Longs.parse(first));
        }
        if (elementCount != fieldCount + 1) {
            throw new RdbException(
                    "The template-listpack entry count "
                            + elementCount
                            + " does not match "
                            + fieldCount
                            + " fields");
        }
        while (listpack.next()) {
            addValue(listpack.text(), hash);
        }
    }

    private void addValue(Bytes value, HashView hash) {
        if (spilledCount == 0
                && value.length() <= TemplateStore.MAX_BYTES - values.encodedBytes()) {
            values.add(value);
        } else {
            spillValues(hash);
            putPlain(value, hash);
        }
    }

    private boolean tryWrite(KeyHandle handle) {

        return id == NO_TEMPLATE
                ? templates.tryWrite(handle, names, values::get, /* asArray= */ false)
                : templates.tryWrite(handle, id, values::get, /* asArray= */ false, NO_DEADLINE);
    }

    private void spillValues(HashView hash) {
        for (int index = 0; index < values.size(); index++) {
            putPlain(values.get(index), hash);
        }
        values.clear();
    }

    private void putPlain(Bytes value, HashView hash) {
        Bytes name =
                id == NO_TEMPLATE
                        ? names.get(spilledCount)
                        : Bytes.copyOf(registry.getNames(id, referencedNames).get(spilledCount));
        hash.putPlain(fieldCount - spilledCount++, name, value, NO_DEADLINE);
    }

    @Override
    public void close() {
        localIds.forEachLong((_, localId) -> registry.releaseHold((int) localId));
        localIds.clear();
    }
}
