import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { test } from 'node:test';
import { Cluster, Redis } from 'ioredis';
import { clusterNode, range, server, until } from './servers.js';

async function whenReady(t, client) {
  t.after(() => client.disconnect());
  await once(client, 'ready');
  return client;
}

const connect = (t, options = {}) => whenReady(t, new Redis({ ...server, ...options }));

test('the default handshake chooses RESP3, and a login its user and database', async (t) => {
  const admin = await connect(t);
  assert.match(await admin.client('INFO'), / resp=3 /);
  await admin.acl('SETUSER', 'app', 'on', '>secret', '~app:*', '+@all');
  const app = await connect(t, { username: 'app', password: 'secret', db: 2, connectionName: 'web' });
  assert.match(await app.client('INFO'), / name=web .* db=2 .* user=app /);
  await assert.rejects(app.get('other'), /NOPERM/);
});

for (const protocol of [2, 3]) {
  const key = (name) => `${name}:${protocol}`;

  test(`replies of each type are decoded under RESP${protocol}`, async (t) => {
    const redis = await connect(t, { protocol });
    const bytes = randomBytes(300_000);
    await redis.set(key('bytes'), bytes, 'EX', 600);
    assert.ok(bytes.equals(await redis.getBuffer(key('bytes'))));
    await redis.hset(key('hash'), { name: 'é', age: 3 });
    assert.deepEqual(await redis.hgetall(key('hash')), { name: 'é', age: '3' });
    await redis.zadd(key('scores'), 1.5, 'a');
    assert.equal(await redis.zscore(key('scores'), 'a'), '1.5');
    assert.equal(await redis.get(key('none')), null);
  });

  test(`a pipeline goes on after an error, and a scan finds its keys, under RESP${protocol}`, async (t) => {
    const redis = await connect(t, { protocol });
    const names = range(1_000).map((i) => key('item') + i);
    const pipeline = redis.pipeline(names.map((name) => ['incr', name]));
    const replies = await pipeline.lpop(names[0]).incr(names[0]).exec();
    assert.deepEqual(replies.pop(), [null, 2]);
    assert.match(replies.pop()[0].message, /WRONGTYPE/);
    assert.deepEqual(replies, names.map(() => [null, 1]));
    const pages = await redis.scanStream({ match: `${key('item')}*`, count: 100 }).toArray();
    assert.deepEqual(new Set(pages.flat()), new Set(names));
  });

  test(`a transaction fails if its watched key changes under RESP${protocol}`, async (t) => {
    const [redis, rival] = [await connect(t, { protocol }), await connect(t)];
    const balance = key('balance');
    assert.deepEqual(await redis.multi().set(balance, 5).incr(balance).exec(), [[null, 'OK'], [null, 6]]);
    await redis.watch(balance);
    await rival.incr(balance);
    assert.equal(await redis.multi().del(balance).exec(), null);
    await assert.rejects(redis.multi().del(balance).get().exec(), /EXECABORT/);
    assert.equal(await redis.get(balance), '7');
  });

  test(`a subscriber that is cut off subscribes again under RESP${protocol}`, async (t) => {
    const [subscriber, publisher] = [await connect(t, { protocol }), await connect(t)];
    const id = await subscriber.client('ID');
    await subscriber.subscribe(key('news'));
    const heard = once(subscriber, 'message');
    assert.equal(await publisher.client('KILL', 'ID', id), 1);
    await until(async () => (await publisher.publish(key('news'), 'again')) === 1);
    assert.deepEqual(await heard, [key('news'), 'again']);
  });

  test(`a consumer waits for a list's item under RESP${protocol}`, async (t) => {
    const [consumer, producer] = [await connect(t, { protocol }), await connect(t)];
    const popping = consumer.brpop(key('queue'), 0);
    await until(async () => (await producer.info('clients')).includes('blocked_clients:1'));
    await producer.lpush(key('queue'), 'job');
    assert.deepEqual(await popping, [key('queue'), 'job']);
    assert.equal(await consumer.brpop(key('queue'), 0.01), null);
  });
}

test('a script is sent again after a flush', async (t) => {
  const lua = "return redis.call('INCRBY', KEYS[1], 2 * ARGV[1])";
  const redis = await connect(t, { scripts: { addTwice: { numberOfKeys: 1, lua } } });
  assert.equal(await redis.addTwice('sum', 21), 42);
  await redis.script('FLUSH');
  assert.equal(await redis.addTwice('sum', 4), 50);
});

test('a monitor sees commands', async (t) => {
  const redis = await connect(t);
  const monitor = await redis.monitor();
  t.after(() => monitor.disconnect());
  const seen = once(monitor, 'monitor');
  await redis.set('watched', 'two words');
  assert.deepEqual((await seen)[1], ['set', 'watched', 'two words']);
});

test('the cluster client spreads keys over the nodes', async (t) => {
  const cluster = await whenReady(t, new Cluster([clusterNode], { enableAutoPipelining: true }));
  await Promise.all(range(100).map((i) => cluster.set(`ioredis:${i}`, i)));
  const values = await Promise.all(range(100).map((i) => cluster.get(`ioredis:${i}`)));
  assert.deepEqual(values, range(100).map(String));
  assert.equal(cluster.nodes('master').length, 3);
});
