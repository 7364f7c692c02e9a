import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createClient } from 'redis';
import { DIMENSIONS, embedText } from './search-support.js';
import { server } from './servers.js';

const toBlob = (text) => Buffer.from(new Float32Array(embedText(text)).buffer);
const toPlainObjects = (rows) => rows.map((row) => ({ ...row }));

for (const RESP of [2, 3]) {
  /** Returns a client of a server that has only the index `birds`. */
  async function createIndex(t) {
    const redis = await createClient({ socket: server, RESP }).connect();
    t.after(() => redis.destroy());
    await redis.flushAll();
    await redis.ft.create('birds', {
      notes: 'TEXT',
      family: 'TAG',
      wingspan: { type: 'NUMERIC', SORTABLE: true },
      embedding: { type: 'VECTOR', ALGORITHM: 'HNSW', TYPE: 'FLOAT32', DIM: DIMENSIONS, DISTANCE_METRIC: 'COSINE' },
    }, { PREFIX: 'bird:' });
    for (const [name, notes, family, wingspan] of [
      ['eagle', 'eagles eat everything', 'raptor', 212],
      ['owl', 'owls often eat', 'raptor', 89],
      ['swift', 'swifts sleep soaring', 'swift', 45],
    ]) {
      await redis.hSet(`bird:${name}`, { notes, family, wingspan, embedding: toBlob(notes) });
    }
    return redis;
  }

  test(`search, highlighting and KNN under RESP${RESP}`, async (t) => {
    const { ft } = await createIndex(t);
    const found = await ft.search('birds', 'eating @wingspan:[0 $max]', { PARAMS: { max: 100 }, RETURN: 'notes', HIGHLIGHT: true });
    assert.equal(found.total, 1);
    assert.deepEqual({ ...found.documents[0].value }, { notes: 'owls often <b>eat</b>' });
    const nearest = await ft.searchNoContent('birds', '*=>[KNN 2 @embedding $v AS distance]', {
      PARAMS: { v: toBlob('early evening') }, SORTBY: 'distance',
    });
    assert.deepEqual(nearest.documents, ['bird:eagle', 'bird:owl']);
    assert.equal((await ft.profileSearch('birds', 'eat')).results.total, 2);
  });

  test(`aggregations and cursors under RESP${RESP}`, async (t) => {
    const { ft } = await createIndex(t);
    const options = {
      STEPS: [
        { type: 'GROUPBY', properties: '@family', REDUCE: { type: 'AVG', property: '@wingspan', AS: 'mean' } },
        { type: 'APPLY', expression: '@mean / 100', AS: 'mean' },
        { type: 'SORTBY', BY: { BY: '@mean', DIRECTION: 'DESC' } },
      ],
    };
    const expected = [{ family: 'raptor', mean: '1.505' }, { family: 'swift', mean: '0.45' }];
    assert.deepEqual(toPlainObjects((await ft.aggregate('birds', '*', options)).results), expected);
    assert.deepEqual(toPlainObjects((await ft.profileAggregate('birds', '*', options)).results.results), expected);

    const first = await ft.aggregateWithCursor('birds', '*', { ...options, COUNT: 1 });
    const second = await ft.cursorRead('birds', first.cursor, { COUNT: 5 });
    assert.deepEqual(toPlainObjects([...first.results, ...second.results]), expected);
    assert.equal(second.cursor, 0);
  });

  test(`hybrid search under RESP${RESP}`, async (t) => {
    const { ft } = await createIndex(t);
    const { totalResults, results } = await ft.hybrid('birds', {
      SEARCH: { query: 'owls' },
      VSIM: { field: '@embedding', vector: '$v', method: { type: 'KNN', K: 2 } },
      COMBINE: { method: { type: 'RRF', CONSTANT: 0 }, YIELD_SCORE_AS: 'fused' },
      LOAD: ['@wingspan'],
      PARAMS: { v: toBlob('early evening') },
    });
    assert.equal(totalResults, 2);
    assert.deepEqual(results, [{ wingspan: '89', fused: '1.5' }, { wingspan: '212', fused: '1' }]);
  });

  test(`index administration, spelling and suggestions under RESP${RESP}`, async (t) => {
    const { ft } = await createIndex(t);
    await ft.aliasAdd('current', 'birds');
    assert.equal(Number((await ft.info('current')).num_docs), 3);
    assert.deepEqual([...await ft.tagVals('birds', 'family')].toSorted(), ['raptor', 'swift']);
    await ft.synUpdate('birds', 'rest', ['sleep', 'doze']);
    assert.deepEqual({ ...await ft.synDump('birds') }, { sleep: ['rest'], doze: ['rest'] });
    assert.equal((await ft.search('current', 'doze')).total, 1);

    assert.equal(await ft.dictAdd('extra', 'oils'), 1);
    assert.deepEqual(await ft.spellCheck('birds', 'ohls', { TERMS: { mode: 'INCLUDE', dictionary: 'extra' } }), [
      { term: 'ohls', suggestions: [{ score: 1 / 3, suggestion: 'owls' }, { score: 0, suggestion: 'oils' }] },
    ]);
    await ft.sugAdd('names', 'Barn Owl', 2, { PAYLOAD: 'bird:owl' });
    assert.deepEqual(await ft.sugGetWithPayloads('names', 'born', { FUZZY: true }), [{ suggestion: 'Barn Owl', payload: 'bird:owl' }]);
    assert.deepEqual({ ...await ft.configGet('MINPREFIX') }, { MINPREFIX: '2' });

    await ft.dropIndex('birds');
    assert.deepEqual([...await ft._list()], []);
  });
}
