import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Annotation, Command, emptyCheckpoint, END, interrupt, START, StateGraph } from '@langchain/langgraph';
import { RedisSaver } from '@langchain/langgraph-checkpoint-redis';
import { ShallowRedisSaver } from '@langchain/langgraph-checkpoint-redis/shallow';
import { RedisStore } from '@langchain/langgraph-checkpoint-redis/store';
import { DIMENSIONS, embeddings, serverUrl } from './search-support.js';

const State = Annotation.Root({
  log: Annotation({ reducer: (log, added) => log.concat(added), default: () => [] }),
});

const compileGraph = (checkpointer) => new StateGraph(State)
  .addNode('draft', () => ({ log: ['drafted'] }))
  .addNode('review', () => ({ log: [interrupt('approve?')] }))
  .addEdge(START, 'draft').addEdge('draft', 'review').addEdge('review', END)
  .compile({ checkpointer });

test('an interrupted graph resumes on another connection', async (t) => {
  const [first, second] = [await RedisSaver.fromUrl(serverUrl), await RedisSaver.fromUrl(serverUrl)];
  t.after(() => Promise.all([first.end(), second.end()]));
  const config = { configurable: { thread_id: 'thread-1' } };

  assert.deepEqual((await compileGraph(first).invoke({ log: ['asked'] }, config)).log, ['asked', 'drafted']);
  const graph = compileGraph(second);
  assert.deepEqual((await graph.getState(config)).next, ['review']);
  assert.deepEqual((await graph.invoke(new Command({ resume: 'yes' }), config)).log, ['asked', 'drafted', 'yes']);

  // The library sorts by a timestamp in milliseconds, so the order of a fast run is not defined.
  const steps = await Array.fromAsync(second.list(config), (tuple) => tuple.metadata.step);
  assert.deepEqual(steps.toSorted((a, b) => a - b), [-1, 0, 1, 2]);

  await second.deleteThread('thread-1');
  assert.deepEqual(await Array.fromAsync(first.list(config)), []);
});

// Under a running graph, this saver's putWrites races with its put, so the test calls it directly.
test('the shallow saver keeps the latest checkpoint', async (t) => {
  const saver = await ShallowRedisSaver.fromUrl(serverUrl);
  t.after(() => saver.end());
  for (const step of [0, 1]) {
    await saver.put({ configurable: { thread_id: 'thread-2' } }, emptyCheckpoint(), { source: 'loop', step, parents: {} }, {});
  }
  const found = saver.list(null, { filter: { source: 'loop' } });
  assert.deepEqual(await Array.fromAsync(found, (tuple) => tuple.metadata.step), [1]);
});

test('the store finds items by key, namespace and similarity', async (t) => {
  const store = await RedisStore.fromConnString(serverUrl, {
    index: { dims: DIMENSIONS, embed: embeddings, fields: ['text'] },
  });
  t.after(() => store.close());
  await store.put(['birds', 'raptors'], 'barn-owl', { text: 'owls often eat' });
  await store.put(['birds', 'raptors'], 'eagle', { text: 'outdated' });
  await store.put(['birds', 'raptors'], 'eagle', { text: 'eagles eat everything' });
  await store.put(['mammals'], 'elk', { text: 'elks' });

  assert.deepEqual((await store.get(['birds', 'raptors'], 'barn-owl')).value, { text: 'owls often eat' });
  assert.deepEqual(await store.listNamespaces(), [['birds', 'raptors'], ['mammals']]);
  const similar = await store.search(['birds'], { query: 'early evening' });
  assert.deepEqual(similar.toSorted((a, b) => b.score - a.score).map((item) => item.key), ['eagle', 'barn-owl']);

  await store.delete(['birds', 'raptors'], 'eagle');
  assert.deepEqual((await store.search(['birds'])).map((item) => item.key), ['barn-owl']);
});
