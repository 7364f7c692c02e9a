import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createClient } from 'redis';
import { server } from './servers.js';

for (const RESP of [2, 3]) {
  test(`time series under RESP${RESP}`, async (t) => {
    const redis = await createClient({ socket: server, RESP }).connect();
    t.after(() => redis.destroy());
    await redis.flushAll();

    await redis.ts.create('raw', { RETENTION: 1000, DUPLICATE_POLICY: 'SUM', LABELS: { room: 'hall' } });
    await redis.ts.create('sums');
    await redis.ts.createRule('raw', 'sums', 'SUM', 10);
    assert.equal(await redis.ts.add('raw', 1, 0.25), 1);
    const samples = [{ key: 'raw', timestamp: 1, value: 0.5 }, { key: 'raw', timestamp: 12, value: 2 }];
    assert.deepEqual(await redis.ts.mAdd(samples), [1, 12]);
    assert.equal(await redis.ts.incrBy('raw', 1, { TIMESTAMP: 13 }), 13);

    assert.deepEqual(await redis.ts.range('sums', '-', '+'), [{ timestamp: 0, value: 0.75 }]);
    assert.deepEqual(await redis.ts.get('sums', { LATEST: true }), { timestamp: 10, value: 5 });
    const options = { COUNT: 1, AGGREGATION: { type: 'AVG', timeBucket: 10 } };
    assert.deepEqual(await redis.ts.revRange('raw', '-', '+', options), [{ timestamp: 10, value: 2.5 }]);
    assert.equal((await redis.ts.info('raw')).totalSamples, 3);

    assert.deepEqual(await redis.ts.queryIndex('room=hall'), ['raw']);
    assert.equal((await redis.ts.mGetWithLabels('room=hall')).raw.labels.room, 'hall');
    const groups = await redis.ts.mRangeGroupBy(0, 1, 'room=hall', { label: 'room', REDUCE: 'MAX' });
    assert.deepEqual(groups['room=hall'].samples, [{ timestamp: 1, value: 0.75 }]);
    assert.equal(await redis.ts.del('raw', 12, '+'), 2);
  });
}
