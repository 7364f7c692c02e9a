import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createClient, createCluster } from 'redis';
import { clusterNode, range, server } from './servers.js';

for (const RESP of [2, 3]) {
  test(`JSON commands work under RESP${RESP}`, async (t) => {
    const redis = await createClient({ socket: server, RESP }).connect();
    t.after(() => redis.destroy());
    const { json } = redis;
    const key = `user:${RESP}`;
    const user = { name: 'Zoë', visits: 1, active: true, tags: ['a'], address: { city: 'Oslo' } };

    assert.equal(await json.set(key, '$', user), 'OK');
    assert.equal(await json.set(key, '$', {}, { condition: 'NX' }), null);
    assert.deepEqual(await json.get(key), user);
    assert.deepEqual(await json.get(key, { path: '$..city' }), ['Oslo']);
    assert.deepEqual(await json.numIncrBy(key, '$.visits', 1.5), [2.5]);
    assert.deepEqual(await json.toggle(key, '$.active'), [0]);
    assert.deepEqual(await json.strAppend(key, '!', { path: '$.name' }), [5]);
    assert.deepEqual(await json.arrAppend(key, '$.tags', 'b', { c: 1 }), [3]);
    assert.deepEqual(await json.arrIndex(key, '$.tags', 'b'), [1]);
    assert.deepEqual(await json.arrPop(key, { path: '$.tags' }), [{ c: 1 }]);
    assert.deepEqual(await json.type(key, { path: '$.tags' }), ['array']);
    assert.equal(await json.merge(key, '$', { address: { city: null, zip: '0150' } }), 'OK');
    assert.deepEqual(await json.objKeys(key, { path: '$.address' }), [['zip']]);
    assert.equal(await json.mSet([{ key, path: '$.visits', value: 0 }]), 'OK');
    assert.deepEqual(await json.mGet([key, 'missing'], '$.visits'), [[0], null]);
    assert.equal(await json.del(key), 1);
  });
}

test('documents are spread over a cluster', async (t) => {
  const cluster = await createCluster({ rootNodes: [{ socket: clusterNode }] }).connect();
  t.after(() => cluster.destroy());
  const ids = range(30);

  await Promise.all(ids.map((id) => cluster.json.set(`json:${id}`, '$', { id })));

  const stored = await Promise.all(ids.map((id) => cluster.json.get(`json:${id}`)));
  assert.deepEqual(stored.map(({ id }) => id), ids);
});
