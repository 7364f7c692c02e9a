import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createClient, RESP_TYPES } from 'redis';
import { server } from './servers.js';

async function connect(t, RESP) {
  const client = await createClient({ socket: server, RESP }).connect();
  t.after(() => client.destroy());
  await client.flushAll();
  return client;
}

for (const RESP of [2, 3]) {
  test(`Bloom and cuckoo filters under RESP${RESP}`, async (t) => {
    const redis = await connect(t, RESP);
    await redis.bf.reserve('bf', 0.001, 2, { EXPANSION: 4 });
    assert.equal(await redis.bf.add('bf', 'a'), true);
    assert.deepEqual(await redis.bf.insert('bf', ['a', 'b', 'c'], { NOCREATE: true }), [false, true, true]);
    const binary = redis.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer });
    for (let next = await binary.bf.scanDump('bf', 0); next.iterator !== 0; ) {
      await redis.bf.loadChunk('copy', next.iterator, next.chunk);
      next = await binary.bf.scanDump('bf', next.iterator);
    }
    assert.deepEqual(await redis.bf.mExists('copy', ['c', 'd']), [true, false]);
    assert.equal((await redis.bf.info('copy')).Capacity, 10);

    await redis.cf.reserve('cf', 100, { BUCKETSIZE: 4, MAXITERATIONS: 9, EXPANSION: 2 });
    assert.deepEqual(await redis.cf.insert('cf', ['a', 'a']), [true, true]);
    assert.equal(await redis.cf.addNX('cf', 'a'), false);
    assert.equal(await redis.cf.del('cf', 'a'), true);
    assert.equal(await redis.cf.count('cf', 'a'), 1);
    assert.equal((await redis.cf.info('cf'))['Bucket size'], 4);
  });

  test(`count-min, top-k and t-digest under RESP${RESP}`, async (t) => {
    const redis = await connect(t, RESP);
    await redis.cms.initByProb('cms', 0.001, 0.01);
    await redis.cms.initByDim('sum', 2000, 7);
    assert.deepEqual(await redis.cms.incrBy('cms', { item: 'a', incrementBy: 5 }), [5]);
    await redis.cms.merge('sum', [{ name: 'cms', weight: 3 }]);
    assert.deepEqual(await redis.cms.query('sum', ['a', 'b']), [15, 0]);
    assert.equal((await redis.cms.info('sum')).count, 15);

    await redis.topK.reserve('top', 1, { width: 100, depth: 3, decay: 0.9 });
    assert.deepEqual(await redis.topK.add('top', 'a'), [null]);
    assert.deepEqual(await redis.topK.incrBy('top', { item: 'b', incrementBy: 4 }), ['a']);
    assert.deepEqual(await redis.topK.listWithCount('top'), [{ item: 'b', count: 4 }]);
    assert.equal((await redis.topK.info('top')).decay, 0.9);

    await redis.tDigest.create('td', { COMPRESSION: 50 });
    assert.equal(await redis.tDigest.min('td'), NaN);
    await redis.tDigest.add('td', [1, 2, 3, 4.5]);
    await redis.tDigest.merge('all', 'td', { COMPRESSION: 200, OVERRIDE: true });
    assert.deepEqual(await redis.tDigest.quantile('all', [0, 0.5, 1]), [1, 3, 4.5]);
    assert.deepEqual(await redis.tDigest.byRank('all', [1, 9]), [2, Infinity]);
    assert.equal((await redis.tDigest.info('all')).Compression, 200);
  });
}
