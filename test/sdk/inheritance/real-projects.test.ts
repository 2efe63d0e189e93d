import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { checkTree } from '../../../src/tree/rules/check';
import { createTestAnalyser, toAgentsJson } from '../../support/analysis';
import { realProjects } from '../../support/real-projects';
import { createTempDirectory } from '../../support/temp-directory';
import { sdkPython } from '../../support/tools';

/**
 * Projects that depend on the environment or use unsupported constructs. Their resolved values must still be
 * correct.
 */
const PARTLY_UNKNOWN = new Set([
  'optional imports and local overrides',
  'walrus, sets and counting',
  'TOML with layers',
  'a configuration object with attribute access',
  'a recursive spec with a queue',
  'a table of rows',
  'the environment, set by the program or not',
  'a dict subclass and a metaclass',
  'class attributes changed by a decorator and by name',
]);

test('realistic projects resolve to the same values as in the SDK, with no errors or warnings', async () => {
  const directories = realProjects.map(({ files }) => createTempDirectory(files));
  execFileSync(sdkPython, [resolve('test/sdk/inheritance/resolve_with_sdk.py'), ...directories]);
  for (const [index, { title }] of realProjects.entries()) {
    const sdk = JSON.parse(readFileSync(join(directories[index], 'sdk.json'), 'utf8'));
    expect.soft(sdk.rejected, title).toBeUndefined();
    const trees = (await createTestAnalyser(directories[index])).analyse();
    expect.soft(trees[0], title).toMatchObject({ entryPoint: true, stale: false });
    if (!trees[0]?.entryPoint || sdk.rejected) continue;
    const problems = trees.flatMap((tree) => checkTree(tree)).filter(({ severity }) => severity !== 'hint');
    const errorMessages = problems.map(({ message }) => message);
    const unknowns = new Set<string>();
    const analysedAgents = toAgentsJson(trees[0]);
    for (const { path, placeholder, reason, fields } of analysedAgents) {
      if (placeholder) unknowns.add(reason);
      const sdkAgent = sdk.agents.find((agent) => agent.path === path);
      if (!sdkAgent && !path.includes('?')) errorMessages.push(`there is no ${path}`);
      for (const [id, { value }] of Object.entries(sdkAgent?.fields ?? {})) {
        const field = fields[id];
        if (field.expression) unknowns.add(`${field.expression}: ${field.reason}`);
        else if (!isDeepStrictEqual(field.value, value))
          errorMessages.push(
            `${path}: ${id} is ${JSON.stringify(value)}, not ${JSON.stringify(field.value)}`,
          );
      }
    }
    expect.soft(errorMessages, title).toEqual([]);
    if (!PARTLY_UNKNOWN.has(title)) expect.soft([...unknowns], title).toEqual([]);
  }
});
