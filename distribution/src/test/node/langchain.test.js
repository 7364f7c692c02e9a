import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FluentRedisVectorStore, Num, RedisVectorStore, Tag } from '@langchain/redis';
import { connectForLibrary, embeddings } from './search-support.js';

const documents = [
  { pageContent: 'eagles eat everything', metadata: { family: 'raptor', wingspan: 212 } },
  { pageContent: 'owls often eat', metadata: { family: 'raptor', wingspan: 89 } },
  { pageContent: 'swifts sleep soaring', metadata: { family: 'swift', wingspan: 45, nest: 'on cliffs and roofs' } },
];
const getWingspans = (results) => results.map((document) => document.metadata.wingspan);

for (const ALGORITHM of ['HNSW', 'FLAT']) {
  test(`a ${ALGORITHM} vector store ranks, filters and deletes documents`, async (t) => {
    const redisClient = await connectForLibrary(t, '@langchain/redis');
    const store = await RedisVectorStore.fromDocuments(documents, embeddings, {
      redisClient,
      indexName: ALGORITHM,
      indexOptions: { ALGORITHM, DISTANCE_METRIC: 'COSINE' },
    });

    const [[nearest, distance], [second]] = await store.similaritySearchWithScore('early evening', 2);
    assert.deepEqual([nearest.pageContent, second.pageContent], ['eagles eat everything', 'owls often eat']);
    assert.ok(Math.abs(distance) < 1e-6);
    assert.deepEqual(getWingspans(await store.similaritySearch('early evening', 3, ['cliffs'])), [45]);

    await store.addDocuments([{ pageContent: 'zebra finch', metadata: { wingspan: 22 } }]);
    assert.deepEqual(getWingspans(await store.asRetriever(1).invoke('zoo')), [22]);

    await store.delete({ deleteAll: true });
    assert.equal(await store.checkIndexExists(), false);
    assert.deepEqual(await redisClient.keys(`doc:${ALGORITHM}:*`), []);
  });
}

// This store's own metadata filter sends field names with an unescaped dot, which is a syntax error.
test('a custom schema indexes metadata fields', async (t) => {
  const store = await RedisVectorStore.fromDocuments(documents, embeddings, {
    redisClient: await connectForLibrary(t, '@langchain/redis'),
    indexName: 'custom',
    customSchema: { family: { type: 'TAG' }, wingspan: { type: 'NUMERIC', SORTABLE: true } },
  });
  const [[nearest]] = await store.similaritySearchVectorWithScoreAndMetadata(await embeddings.embedQuery('other'), 1);
  assert.equal(nearest.pageContent, 'owls often eat');
  assert.equal((await store.redisClient.ft.search('custom', '@metadata\\.family:{raptor}')).total, 2);
});

test('the fluent store combines filter expressions', async (t) => {
  const store = await FluentRedisVectorStore.fromDocuments(documents, embeddings, {
    redisClient: await connectForLibrary(t, '@langchain/redis'),
    indexName: 'fluent',
    customSchema: [{ name: 'family', type: 'tag' }, { name: 'wingspan', type: 'numeric' }],
  });
  const filter = Tag('family').eq('swift').or(Num('wingspan').gt(100));
  assert.deepEqual(getWingspans(await store.similaritySearch('early evening', 3, filter)), [212, 45]);
});
