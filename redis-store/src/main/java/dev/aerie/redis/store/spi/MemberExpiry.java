package dev.aerie.redis.store.spi;

import dev.aerie.redis.api.KeyEvent;

/**
 * How the expiration of a type's members is propagated and notified.
 *
 * @param deleteCommand the command that deletes one member on replicas, such as HDEL
 * @param event the keyspace notification
 */
public record MemberExpiry(String deleteCommand, KeyEvent event) {}
