import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createClient, createCluster } from 'redis';
import { clusterNode, server } from './servers.js';

for (const RESP of [2, 3]) {
  test(`vector sets work on RESP${RESP}`, async (t) => {
    const client = await createClient({ socket: server, RESP }).connect();
    t.after(() => client.destroy());
    const key = `points:${RESP}`;

    assert.equal(await client.vAdd(key, [2, 0], 'east', { SETATTR: { x: 1 } }), true);
    assert.equal(await client.vAdd(key, [0, 3], 'north', { CAS: true }), true);
    assert.deepEqual(await client.vSim(key, [1, 0]), ['east', 'north']);
    assert.deepEqual(await client.vSim(key, 'north', { FILTER: '.x > 0' }), ['east']);
    assert.deepEqual({ ...(await client.vSimWithScores(key, 'east')) }, { east: 1, north: 0.5 });
    assert.deepEqual(await client.vEmb(key, 'north'), [0, 3]);
    assert.deepEqual((await client.vLinks(key, 'east')).at(-1), ['north']);
    assert.equal(await client.vSetAttr(key, 'north', { x: 0 }), true);
    assert.deepEqual(await client.vGetAttr(key, 'north'), { x: 0 });
    assert.deepEqual(await client.vRange(key, '(east', '+'), ['north']);
    assert.equal((await client.vInfo(key))['quant-type'], 'int8');
    assert.equal(await client.vRem(key, 'east'), true);
    assert.equal(await client.vRandMember(key), 'north');
    assert.deepEqual([await client.vCard(key), await client.vDim(key)], [1, 2]);
  });
}

test('a cluster routes each vector set by its key', async (t) => {
  const cluster = await createCluster({ rootNodes: [{ socket: clusterNode }] }).connect();
  t.after(() => cluster.destroy());
  for (const key of ['{a}points', '{b}points', '{c}points']) {
    await cluster.vAdd(key, [1, 2], key);
    assert.deepEqual(await cluster.vSim(key, [1, 1]), [key]);
    await cluster.del(key);
  }
});
