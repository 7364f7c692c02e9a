import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { FlowProducer, Queue, QueueEvents, Worker } from 'bullmq';
import { server as connection } from './servers.js';

/** A queue named after the test, with its events. All that is opened closes with the test. */
async function open(t) {
  const keep = (resource) => {
    t.after(() => resource.close());
    return resource;
  };
  const queue = keep(new Queue(t.name, { connection }));
  const events = keep(new QueueEvents(t.name, { connection, lastEventId: '0' }));
  await events.waitUntilReady();
  const work = (processor) => keep(new Worker(t.name, processor, { connection }));
  return { queue, events, work, keep };
}

test('a delayed job waits for its time', async (t) => {
  const { queue, events, work } = await open(t);
  const job = await queue.add('double', { n: 21, note: 'é\u0000"' }, { delay: 300 });
  assert.equal(await job.getState(), 'delayed');
  work(async ({ data }) => ({ ...data, n: 2 * data.n }));

  assert.deepEqual(await job.waitUntilFinished(events), { n: 42, note: 'é\u0000"' });
  const done = await queue.getJob(job.id);
  assert.ok(done.processedOn - done.timestamp >= 300);
});

test('a failing job is retried until it succeeds or runs out of attempts', async (t) => {
  const { queue, events, work } = await open(t);
  const backoff = { type: 'exponential', delay: 20 };
  const lucky = await queue.add('flaky', {}, { attempts: 3, backoff });
  const doomed = await queue.add('flaky', {}, { attempts: 2, backoff });
  work(async (job) => {
    if (job.attemptsMade < 2) throw new Error(`attempt ${job.attemptsMade + 1}`);
    return 'third time';
  });

  await assert.rejects(doomed.waitUntilFinished(events), /attempt 2/);
  assert.equal(await lucky.waitUntilFinished(events), 'third time');
  assert.deepEqual(await queue.getJobCounts('completed', 'failed'), { completed: 1, failed: 1 });
});

test('a parent runs after its children, and gets their results', async (t) => {
  const { events, work, keep } = await open(t);
  const leaf = (n) => ({ name: 'leaf', queueName: t.name, data: { n } });
  const sum = (...children) => ({ name: 'sum', queueName: t.name, children });
  const { job } = await keep(new FlowProducer({ connection })).add(sum(leaf(1), sum(leaf(2), leaf(3))));
  assert.equal(await job.getState(), 'waiting-children');
  work(async (each) =>
    each.data?.n ?? Object.values(await each.getChildrenValues()).reduce((a, b) => a + b));

  assert.equal(await job.waitUntilFinished(events), 6);
});

test('jobs run once each, by priority', async (t) => {
  const { queue, work } = await open(t);
  const priorities = Array.from({ length: 200 }, (_, i) => 1 + ((i * 37) % 200));
  await queue.addBulk(priorities.map((priority) => ({ name: 'n', data: priority, opts: { priority } })));
  const seen = [];
  await once(work(async ({ data }) => void seen.push(data)), 'drained');

  assert.deepEqual(seen, priorities.toSorted((a, b) => a - b));
  await queue.obliterate();
  assert.equal(await queue.getCompletedCount(), 0);
});

test('a scheduler repeats a job, whose progress is reported', async (t) => {
  const { queue, events, work } = await open(t);
  const reports = [];
  const { promise: thrice, resolve } = Promise.withResolvers();
  events.on('progress', ({ data }) => reports.push(data) === 3 && resolve());
  await queue.upsertJobScheduler('tick', { every: 20, limit: 3 }, { data: { step: 50 } });
  work((job) => job.updateProgress(job.data.step));

  await thrice;
  assert.deepEqual(reports, [50, 50, 50]);
});

test('a job whose worker has died goes to another', async (t) => {
  const { queue, events, keep } = await open(t);
  const job = await queue.add('orphan', {});
  const dying = new Worker(t.name, null, { connection, lockDuration: 50 });
  assert.equal((await dying.getNextJob('token')).id, job.id);
  await dying.close();
  keep(new Worker(t.name, async ({ stalledCounter }) => stalledCounter, { connection, stalledInterval: 50 }));

  assert.equal(await job.waitUntilFinished(events), 1);
});
