package dev.aerie.redis.store.hash;

import dev.aerie.redis.api.bytes.ByteSource;
import dev.aerie.redis.store.unordered.MemberStorage;

/** The fields and values of an open hash, in one encoding. */
sealed interface HashStorage extends MemberStorage permits PlainHashStorage, TemplateHash {
    ByteSource field(long position);

    ByteSource value(long position);
}
