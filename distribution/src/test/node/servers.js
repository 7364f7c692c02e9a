// The servers that NonJavaClientsTest has started for this program.
import assert from 'node:assert/strict';

function address(variable) {
  const port = Number(process.env[variable]);
  assert.ok(port > 0, `${variable} must name the port of a server`);
  return { host: '127.0.0.1', port };
}

export const server = address('AERIE_PORT');
export const clusterNode = address('AERIE_CLUSTER_PORT');

/** Polls until the asynchronous condition holds. The test's timeout ends the wait. */
export async function until(condition) {
  while (!(await condition())) await new Promise((resolve) => setTimeout(resolve, 2));
}

export const range = (count) => Array.from({ length: count }, (_, i) => i);
