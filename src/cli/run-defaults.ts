/** Defaults shared by all CLI runs. */
import { randomUUID } from 'node:crypto';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { prepareLaunch } from '../environment/prepare';
import { type Budget, DEFAULT_BUDGET } from '../run/api';
import { calculateCost, DEFAULT_PRICES } from '../trace/cost';
import { RUN_FILE_SUFFIX } from '../trace/store/file-format';
import type { CommonOptions } from './run-options';

/** A unique run file path in the user's data directory. */
export function createStoredRunPath() {
  const timestamp = new Date().toISOString().replace(/[:.]/g, '-').slice(0, 19);
  const name = `${timestamp}-${randomUUID().slice(0, 8)}${RUN_FILE_SUFFIX}`;
  return join(envPaths('agent-tree', { suffix: '' }).data, 'runs', name);
}

/** The fields of a run request other than its target and mode. */
export function createBaseRequest(projectRoot: string, options: Partial<CommonOptions>) {
  const budget: Budget = {
    tokens: options.maxTokens ?? DEFAULT_BUDGET.tokens,
    usd: options.maxCost ?? DEFAULT_BUDGET.usd,
    estimateCost: (model, usage) => calculateCost(model, usage, DEFAULT_PRICES),
    onExceeded: 'stop',
  };
  return {
    ...prepareLaunch({ projectRoot, python: options.python }),
    projectRoot,
    distDirectory: __dirname,
    recordTo: options.record === undefined ? createStoredRunPath() : resolve(options.record),
    budget,
    timeoutSeconds: options.timeout,
    allowSideEffects: options.allowSideEffects,
    answersApprovals: options.approve !== undefined,
  };
}
