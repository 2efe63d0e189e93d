import { execFileSync } from 'node:child_process';
import type { SequenceItem, Value } from '../../../src/python/values';
import { sdkPython } from '../../support/tools';

/** A Python value: its type's name and its contents. Null when the program raised. */
export type CPythonValue = [type: string, contents: unknown] | null;

const DRIVER_SCRIPT = `
import json, os, sys, types, warnings
warnings.simplefilter("ignore")

def encode(value):
    if type(value) in (list, tuple): return [type(value).__name__, [encode(item) for item in value]]
    if type(value) is dict: return ["dict", [[encode(key), encode(item)] for key, item in value.items()]]
    if type(value) in (int, float): return [type(value).__name__, repr(value)]
    if type(value) in (str, bool): return [type(value).__name__, value]
    return ["none" if value is None else "other", None]

def run(code, variables):
    for name in "ABC": os.environ.pop(name, None)
    os.environ.update(dict.fromkeys(variables, "1"))
    module = sys.modules["program"] = types.ModuleType("program")
    try:
        exec(code, module.__dict__)
        return encode(module.x)
    except Exception:
        return None

sys.modules["sdk"] = types.ModuleType("sdk")
sys.modules["outside"] = types.SimpleNamespace(flag=lambda: True, shuffle=lambda items: items.reverse())
json.dump([run(*job) for job in json.load(sys.stdin)], sys.stdout)
`;

/**
 * Returns the final value of `x` for each job. `variables` lists which of the environment variables A, B and
 * C are set.
 */
export function runInCPython(jobs: [code: string, variables: string][]): CPythonValue[] {
  const input = JSON.stringify(jobs.map(([code, variables]) => [`import os, outside\n${code}`, variables]));
  const output = execFileSync(sdkPython, ['-X', 'utf8', '-c', DRIVER_SCRIPT], {
    input,
    maxBuffer: 2 ** 28,
    timeout: 120_000,
  });
  return JSON.parse(output.toString());
}

/** Whether the abstract `value` is a sound approximation of `actual`. */
export function isConsistentWith(value: Value, actual: CPythonValue, isDefaultEnvironment = false): boolean {
  if (!actual) return false;
  const [type, contents] = actual;
  const isChildConsistent = (child: Value, actualChild: CPythonValue) =>
    isConsistentWith(child, actualChild, isDefaultEnvironment);
  switch (value.kind) {
    case 'unknown':
      if (isDefaultEnvironment && value.fallback && !isChildConsistent(value.fallback, actual)) return false;
      return value.branches?.some((branch) => isConsistentWith(branch, actual)) ?? true;
    case 'none':
      return type === 'none';
    case 'str':
    case 'bool':
      return type === value.kind && contents === value.value;
    case 'int':
    case 'float':
      return type === value.kind && Object.is(Number(contents), value.value);
    case 'list':
    case 'tuple':
      if (value.isView) return type === 'other';
      return (
        type === value.kind && areItemsConsistent(value.items, contents as CPythonValue[], isChildConsistent)
      );
    case 'dict': {
      if (type !== 'dict') return false;
      const pairs = contents as [CPythonValue, CPythonValue][];
      const entries = [...value.entries.values()];
      const isExact = !value.rest && entries.every((entry) => !entry.optional);
      const hasMatchingPair = (entry: (typeof entries)[0], index: number) =>
        (isExact ? pairs.slice(index, index + 1) : pairs).some(
          ([actualKey, actualValue]) =>
            isConsistentWith(entry.key, actualKey) && isChildConsistent(entry.value, actualValue),
        );
      const isListed = ([key]: [CPythonValue, CPythonValue]) =>
        entries.some((entry) => isConsistentWith(entry.key, key));
      return (
        entries.every((entry, index) => entry.optional || hasMatchingPair(entry, index)) &&
        (!!value.rest || pairs.every(isListed))
      );
    }
    case 'call':
    case 'external':
      return true;
    default:
      return type === 'other';
  }
}

function areItemsConsistent(
  items: SequenceItem[],
  actual: CPythonValue[],
  isItemConsistent: (value: Value, actualChild: CPythonValue) => boolean,
) {
  let reachableIndexes = [0];
  for (const item of items) {
    const [first = actual.length + 1] = reachableIndexes;
    reachableIndexes = item.isUnknownSegment
      ? Array.from({ length: Math.max(actual.length + 1 - first, 0) }, (_, index) => first + index)
      : reachableIndexes
          .filter((index) => isItemConsistent(item.value, actual[index] ?? null))
          .map((index) => index + 1);
  }
  return reachableIndexes.includes(actual.length);
}
