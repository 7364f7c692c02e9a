import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { createClient, createCluster, defineScript, RESP_TYPES, WatchError } from 'redis';
import { clusterNode, range, server, until } from './servers.js';

async function connect(t, options = {}) {
  const client = await createClient({ socket: server, ...options }).connect();
  t.after(() => client.destroy());
  return client;
}

test('the default handshake chooses RESP3, and a login its user and database', async (t) => {
  const admin = await connect(t);
  assert.equal((await admin.clientInfo()).resp, 3);
  await admin.aclSetUser('app', ['on', '>secret', '~app:*', '+@all']);
  const app = await connect(t, { username: 'app', password: 'secret', database: 2, name: 'web' });
  const { user, db, name } = await app.clientInfo();
  assert.deepEqual({ user, db, name }, { user: 'app', db: 2, name: 'web' });
  await assert.rejects(app.get('other'), /NOPERM/);
});

for (const RESP of [2, 3]) {
  const key = (name) => `${name}:${RESP}`;

  test(`replies of each type are decoded under RESP${RESP}`, async (t) => {
    const redis = await connect(t, { RESP });
    const bytes = randomBytes(300_000);
    await redis.set(key('bytes'), bytes, { expiration: { type: 'EX', value: 600 } });
    const binary = redis.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer });
    assert.ok(bytes.equals(await binary.get(key('bytes'))));
    await redis.hSet(key('hash'), { name: 'é', age: 3 });
    assert.deepEqual({ ...(await redis.hGetAll(key('hash'))) }, { name: 'é', age: '3' });
    const scores = [{ value: 'a', score: 1.5 }, { value: 'b', score: Infinity }];
    await redis.zAdd(key('scores'), scores);
    assert.deepEqual(await redis.zRangeWithScores(key('scores'), 0, -1), scores);
    assert.equal(await redis.get(key('none')), null);
    await assert.rejects(redis.incr(key('hash')), /WRONGTYPE/);
  });

  test(`a pipeline keeps its order, and a scan finds its keys, under RESP${RESP}`, async (t) => {
    const redis = await connect(t, { RESP });
    const counts = await Promise.all(range(1_000).map(() => redis.incr(key('n'))));
    assert.deepEqual(counts, range(1_000).map((i) => i + 1));
    const names = counts.map((n) => key('item') + n);
    await redis.mSet(names.map((name) => [name, 'v']));
    const pages = await Array.fromAsync(redis.scanIterator({ MATCH: `${key('item')}*`, COUNT: 100 }));
    assert.deepEqual(new Set(pages.flat()), new Set(names));
  });

  test(`a transaction fails if its watched key changes under RESP${RESP}`, async (t) => {
    const [redis, rival] = [await connect(t, { RESP }), await connect(t)];
    const balance = key('balance');
    assert.deepEqual(await redis.multi().set(balance, 5).incrBy(balance, 2).exec(), ['OK', 7]);
    await redis.watch(balance);
    await rival.incr(balance);
    await assert.rejects(redis.multi().del(balance).exec(), WatchError);
    assert.equal(await redis.get(balance), '8');
  });

  test(`subscribers get messages under RESP${RESP}`, async (t) => {
    const [subscriber, publisher] = [await connect(t, { RESP }), await connect(t)];
    const heard = [];
    await subscriber.subscribe(key('news'), (message) => heard.push(`channel ${message}`));
    await subscriber.pSubscribe(key('n*'), (message) => heard.push(`pattern ${message}`));
    await subscriber.sSubscribe(key('news'), (message) => heard.push(`shard ${message}`));
    assert.equal(await publisher.publish(key('news'), 'one'), 2);
    assert.equal(await publisher.sPublish(key('news'), 'two'), 1);
    await until(() => heard.length === 3);
    assert.deepEqual(heard, ['channel one', 'pattern one', 'shard two']);
  });

  test(`a consumer waits for a stream's entry under RESP${RESP}`, async (t) => {
    const [consumer, producer] = [await connect(t, { RESP }), await connect(t)];
    const stream = key('stream');
    await consumer.xGroupCreate(stream, 'group', '$', { MKSTREAM: true });
    const reading = consumer.xReadGroup('group', 'me', { key: stream, id: '>' }, { BLOCK: 0 });
    await until(async () => (await producer.info('clients')).includes('blocked_clients:1'));
    const id = await producer.xAdd(stream, '*', { text: 'hello' });
    const [{ messages: [entry] }] = await reading;
    assert.deepEqual([entry.id, entry.message.text], [id, 'hello']);
    assert.equal(await consumer.xAck(stream, 'group', id), 1);
    assert.equal(await consumer.blPop(key('empty'), 0.01), null);
  });
}

test('a script is sent when the server lacks it', async (t) => {
  const addTwice = defineScript({
    SCRIPT: "return redis.call('INCRBY', KEYS[1], 2 * ARGV[1])",
    NUMBER_OF_KEYS: 1,
    parseCommand(parser, key, amount) {
      parser.pushKey(key);
      parser.push(String(amount));
    },
  });
  const redis = await connect(t, { scripts: { addTwice } });
  assert.equal(await redis.addTwice('sum', 21), 42);
  assert.equal(await redis.addTwice('sum', 4), 50);
});

test('the client-side cache serves a key until it changes', async (t) => {
  const [redis, writer] = [await connect(t, { clientSideCache: {} }), await connect(t)];
  await writer.set('cached', 'old');
  assert.deepEqual([await redis.get('cached'), await redis.get('cached')], ['old', 'old']);
  assert.equal(redis.clientSideCache.stats().hitCount, 1);
  await writer.set('cached', 'new');
  await until(async () => (await redis.get('cached')) === 'new');
});

test('the cluster client spreads keys over the nodes', async (t) => {
  const cluster = await createCluster({ rootNodes: [{ socket: clusterNode }] }).connect();
  t.after(() => cluster.destroy());
  await Promise.all(range(100).map((i) => cluster.set(`node-redis:${i}`, i)));
  const values = await Promise.all(range(100).map((i) => cluster.get(`node-redis:${i}`)));
  assert.deepEqual(values, range(100).map(String));
  assert.equal(cluster.masters.length, 3);
});
