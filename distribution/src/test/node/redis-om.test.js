import assert from 'node:assert/strict';
import { test } from 'node:test';
import { EntityId, Repository, Schema } from 'redis-om';
import { connectForLibrary } from './search-support.js';

const fields = {
  name: { type: 'string' },
  notes: { type: 'text' },
  wingspan: { type: 'number', sortable: true },
  migrates: { type: 'boolean' },
  habitats: { type: 'string[]' },
  seen: { type: 'date', sortable: true },
  location: { type: 'point' },
};

const birds = [
  ['Golden Eagle', 'hunts hares over open hills', 212, false, ['moor', 'cliff'], 2021, -4.5, 57.1],
  ['Barn Owl', 'hunting voles at dusk', 89, false, ['farm'], 2023, -1.3, 51.7],
  ['Swift', 'sleeps on the wing', 45, true, ['town', 'cliff'], 2025, 2.35, 48.85],
].map(([name, notes, wingspan, migrates, habitats, year, longitude, latitude]) => ({
  name, notes, wingspan, migrates, habitats,
  seen: new Date(Date.UTC(year, 0)),
  location: { longitude, latitude },
}));

for (const dataStructure of ['HASH', 'JSON']) {
  test(`a repository of ${dataStructure} entities saves, searches and removes`, async (t) => {
    const schema = new Schema(`bird${dataStructure}`, fields, { dataStructure });
    const repository = new Repository(schema, await connectForLibrary(t, 'redis-om'));
    await repository.createIndex();
    const [eagle] = await Promise.all(birds.map((bird) => repository.save(bird)));
    assert.deepEqual({ ...(await repository.fetch(eagle[EntityId])) }, { ...eagle });

    const search = () => repository.search();
    const findNames = async (query) =>
      (await query.sortDescending('wingspan').return.all({ pageSize: 2 })).map((bird) => bird.name);
    assert.deepEqual(await findNames(search()), ['Golden Eagle', 'Barn Owl', 'Swift']);
    assert.deepEqual(await findNames(search().where('name').equals('Barn Owl')), ['Barn Owl']);
    assert.deepEqual(await findNames(search().where('notes').matches('hunt')), ['Golden Eagle', 'Barn Owl']);
    assert.deepEqual(await findNames(search().where('notes').matchesExactly('open hills')), ['Golden Eagle']);
    assert.deepEqual(await findNames(search().where('notes').matches('dusc', { fuzzyMatching: true })), ['Barn Owl']);
    assert.deepEqual(await findNames(search().where('habitats').contains('cliff').and('migrates').is.false()), ['Golden Eagle']);
    assert.deepEqual(await findNames(search().where('wingspan').gt(89).or('migrates').is.true()), ['Golden Eagle', 'Swift']);
    assert.deepEqual(await findNames(search().where('seen').is.not.before(birds[1].seen)), ['Barn Owl', 'Swift']);
    assert.deepEqual(
      await findNames(search().where('location').inRadius((circle) => circle.origin(0, 51.5).radius(200).kilometers)),
      ['Barn Owl']);
    assert.equal((await search().return.min('wingspan')).name, 'Swift');
    assert.deepEqual(await search().where('wingspan').gte(200).return.allIds(), [eagle[EntityId]]);

    await repository.remove(eagle[EntityId]);
    assert.equal(await search().return.count(), 2);
    await repository.dropIndex();
    await repository.dropIndex(); // tolerates a missing index
  });
}
