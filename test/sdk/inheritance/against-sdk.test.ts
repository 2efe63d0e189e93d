import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { getStartableAgents, resolveRoute, resolveTree } from '../../../src/tree/inherit';
import { findUnknown } from '../../../src/tree/values';
import { createTestAnalyser, toAgentsJson } from '../../support/analysis';
import { createTempDirectory } from '../../support/temp-directory';
import { sdkPython } from '../../support/tools';
import { arbitraryProject } from './arbitrary-project';

const seed = Number(process.env.SEED ?? 1);

test('every statically resolved value equals the value that the SDK resolves', async () => {
  const projects = fc.sample(arbitraryProject, { seed, numRuns: 150 });
  const directories = projects.map((files) => createTempDirectory(files));
  execFileSync(sdkPython, [resolve('test/sdk/inheritance/resolve_with_sdk.py'), ...directories]);

  const comparisonCounts = { trees: 0, values: 0, unknown: 0, routes: 0 };
  for (const [index, directory] of directories.entries()) {
    const sdk = JSON.parse(readFileSync(join(directory, 'sdk.json'), 'utf8'));
    if (sdk.rejected) continue;
    comparisonCounts.trees++;
    const source = projects[index]['team.py'] ?? projects[index]['main.py'];
    // The oracle resolves both API variants with rc11, so rc11's defaults apply.
    const tree = { ...(await createTestAnalyser(directory)).analyse()[0], apiVariant: 'rc11' };
    expect(tree, source).toMatchObject({ entryPoint: true, stale: false });

    const sdkFields = new Map(sdk.agents.map((agent) => [agent.path, agent.fields]));
    const analysedAgents = toAgentsJson(tree);
    if (!analysedAgents.some((agent) => agent.placeholder))
      expect(
        analysedAgents.map((agent) => agent.path),
        source,
      ).toEqual([...sdkFields.keys()]);
    for (const agent of analysedAgents.filter((candidate) => !candidate.placeholder)) {
      expect(sdkFields.has(agent.path), `${agent.path} in\n${source}`).toBe(true);
      const parent = analysedAgents.find(
        (candidate) => candidate.path === agent.path.replace(/\/?[^/]*$/, ''),
      );
      for (const [id, expected] of Object.entries(sdkFields.get(agent.path))) {
        const field = agent.fields[id];
        comparisonCounts[field.expression ? 'unknown' : 'values']++;
        if (field.expression) continue;
        // Whether the field is dropped or unset depends on an ancestor's unknown value.
        const isUncertain =
          field.state === 'dropped'
            ? parent.fields[id].expression
            : analysedAgents.find((candidate) => candidate.path === field.from)?.fields[id].state ===
              'dropped';
        expect(field, `${id} of "${agent.path}" in\n${source}`).toMatchObject(
          isUncertain ? { value: expected.value } : expected,
        );
      }
    }

    const { byPath } = resolveTree(tree);
    for (const { starter, name, values } of sdk.routes) {
      const from = byPath.get(starter);
      const target = from && getStartableAgents(from).find((candidate) => candidate.node.name === name);
      if (!target) continue;
      comparisonCounts.routes++;
      const { fields } = resolveRoute(from, target);
      // The SDK loads a child's skills only once it has started.
      for (const [id, expected] of Object.entries(values).filter(([key]) => key !== 'skills')) {
        const { value } = fields[id];
        if (findUnknown(value)) continue;
        const actualValue = value.kind === 'list' ? value.items.map((item) => item.name) : value.value;
        expect(actualValue, `${id} of ${name} started by ${starter} in\n${source}`).toEqual(expected);
      }
    }
  }
  if (process.env.SEED) console.log(comparisonCounts);
  expect(comparisonCounts.trees).toBeGreaterThan(60);
  expect(comparisonCounts.values).toBeGreaterThan(2 * comparisonCounts.unknown);
  expect(comparisonCounts.routes).toBeGreaterThan(100);
});
