// Shared by the tests of the search libraries.
import { createRequire } from 'node:module';
import { server } from './servers.js';

export const serverUrl = `redis://${server.host}:${server.port}`;

/** Connects with the version of node-redis that `library` depends on. */
export async function connectForLibrary(t, library) {
  const { createClient } = createRequire(import.meta.resolve(library))('redis');
  const client = await createClient({ url: serverUrl }).connect();
  t.after(() => client.disconnect());
  return client;
}

export const DIMENSIONS = 26;

/** A deterministic embedding: the number of words of `text` that start with each letter. */
export function embedText(text) {
  const vector = Array(DIMENSIONS).fill(0);
  for (const word of text.toLowerCase().match(/[a-z]+/g)) vector[word.charCodeAt(0) - 97]++;
  return vector;
}

export const embeddings = {
  embedQuery: async (text) => embedText(text),
  embedDocuments: async (texts) => texts.map(embedText),
};
