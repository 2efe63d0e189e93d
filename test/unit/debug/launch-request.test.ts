import { expect, test } from 'vitest';
import { launchConfigSchema } from '../../../src/debug/launch-config';
import { createLaunchRequest } from '../../../src/debug/launch-request';
import type { Tree } from '../../../src/tree/model';

const TREE = { ref: { file: '/project/main.py', variable: 'agent' }, projectRoot: '/project' } as Tree;

test.each([
  [true, { instance: 'orders' }],
  [undefined, undefined],
])('confirmToolCalls=%s gives the task source %j', async (confirmToolCalls, expected) => {
  const attributes = { program: 'main.py', only: 'orders', message: 'Go.', confirmToolCalls };
  const { only } = await createLaunchRequest(TREE, launchConfigSchema.parse(attributes));
  expect(only).toEqual({ route: expect.any(Array), taskSource: expected });
});
