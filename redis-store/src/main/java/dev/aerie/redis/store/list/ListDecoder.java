package dev.aerie.redis.store.list;

import dev.aerie.redis.api.bytes.Bytes;
import dev.aerie.redis.api.value.ListValue.End;
import dev.aerie.redis.api.value.Type;
import dev.aerie.redis.store.listpack.ListpackReader;
import dev.aerie.redis.store.listpack.ListpackValidator;
import dev.aerie.redis.store.listpack.PackedElementReader;
import dev.aerie.redis.store.listpack.ZiplistReader;
import dev.aerie.redis.store.rdb.CollectionDecoder;
import dev.aerie.redis.store.rdb.RdbException;
import dev.aerie.redis.store.rdb.RdbInput;

/** Decodes the RDB types of a list. */
final class ListDecoder extends CollectionDecoder<ListView> {
    static final int RDB_QUICKLIST_2 = 18;
    static final int PACKED_NODE = 2;

    private static final int RDB_LIST = 1;
    private static final int RDB_ZIPLIST = 10;
    private static final int RDB_QUICKLIST = 14;

    /** A quicklist node that is one element instead of a listpack. */
    private static final int PLAIN_NODE = 1;

    private final RdbInput.StringHolder string = new RdbInput.StringHolder();
    private final ListpackValidator validator = new ListpackValidator();
    private final ListpackReader listpack = new ListpackReader();
    private final ZiplistReader ziplist = new ZiplistReader();

    ListDecoder() {
        super(Type.LIST, ListView.class);
    }

    static boolean decodes(int code) {
        return code == RDB_LIST
                || code == RDB_ZIPLIST
                || code == RDB_QUICKLIST
                || code == RDB_QUICKLIST_2;
    }

    @Override
    protected boolean isPacked() {
        return rdbType() == RDB_ZIPLIST;
    }

    @Override
    protected void readPacked(RdbInput in, ListView list) {
        pushAll(list, ziplist.open(in.readString(string)));
    }

    @Override
    protected void readItem(RdbInput in, ListView list) {
        switch (rdbType()) {
            case RDB_LIST -> list.push(End.RIGHT, in.readString(string));
            case RDB_QUICKLIST -> readPacked(in, list);
            default -> readNode(in, list);
        }
    }

    private void readNode(RdbInput in, ListView list) {
        long container = in.readLength();
        Bytes node = in.readString(string);
        if (container == PLAIN_NODE) {
            list.push(End.RIGHT, node);
            return;
        }
        RdbException.check(container == PACKED_NODE, "Quicklist integrity check failed");
        if (list.exists()
                || !validator.isCanonicalList(node)
                || !list.tryStoreListpack(node, validator.elementCount())) {
            pushAll(list, listpack.open(node));
        }
    }

    private static void pushAll(ListView list, PackedElementReader elements) {
        while (elements.next()) {
            list.push(End.RIGHT, elements.text());
        }
    }
}
