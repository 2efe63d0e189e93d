/** Compares the field table with the constructors of the installed SDK. */
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
import { CONTAINERS, type DeclarationForm, FIELDS, getKeywordPath } from '../../tree/fields';
import type { Installation } from './sample-project';

const constructorReportSchema = z.object({
  python: z.string(),
  sdk: z.string().optional(),
  runtime: z.string().optional(),
  importError: z.string().optional(),
  constructors: z
    .record(
      z.string(),
      z.object({ keywords: z.array(z.string()), defaults: z.record(z.string(), z.unknown()) }),
    )
    .default({}),
});
export type ConstructorReport = z.infer<typeof constructorReportSchema>;

export async function readConstructors({ python, env, distDirectory, signal }: Installation, cwd: string) {
  const script = join(distDirectory, 'tap', 'doctor', 'report_constructors.py');
  const classNames = ['Agent', 'Subagent', ...Object.values(CONTAINERS)];
  const { stdout } = await promisify(execFile)(python, ['-B', script, ...classNames], {
    cwd,
    env: { ...env, AGENTS_SDK_TELEMETRY_ENABLED: 'false' },
    signal,
    windowsHide: true,
  });
  return constructorReportSchema.parse(JSON.parse(stdout));
}

/** By class and keyword, the default in the field table. */
function getExpectedKeywords(rootForm: DeclarationForm) {
  const classes = new Map<string, Map<string, unknown>>();
  const addKeyword = (className: string, keyword: string, defaultValue: unknown) =>
    classes.set(className, (classes.get(className) ?? new Map()).set(keyword, defaultValue));
  for (const field of FIELDS) {
    for (const form of [rootForm, 'subagent'] as const) {
      const [keyword, innerKeyword, ...nestedKeywords] = getKeywordPath(field, form) ?? [];
      if (keyword === undefined) continue;
      const isRootField = form !== 'subagent' && innerKeyword === undefined;
      addKeyword(
        form === 'subagent' ? 'Subagent' : 'Agent',
        keyword,
        isRootField ? field.default : undefined,
      );
      const container = CONTAINERS[keyword];
      if (container && innerKeyword)
        addKeyword(container, innerKeyword, nestedKeywords.length === 0 ? field.default : undefined);
    }
  }
  return classes;
}

/** One sentence for each difference. */
export function compareConstructors(
  constructors: ConstructorReport['constructors'],
  rootForm: DeclarationForm,
) {
  const documented = getExpectedKeywords('documented');
  return [...getExpectedKeywords(rootForm)].flatMap(([className, expected]) => {
    const installed = constructors[className];
    if (!installed) return [`The SDK has no class ${className}.`];
    const missing = [...expected.keys()].filter((keyword) => !installed.keywords.includes(keyword));
    // The pre-release names `tools` only to reject it.
    const unknown = installed.keywords.filter(
      (keyword) => !expected.has(keyword) && !documented.get(className)?.has(keyword),
    );
    const defaultMismatches = [...expected].flatMap(([keyword, value]) => {
      const actual = installed.defaults[keyword];
      return value === undefined || actual === undefined || actual === value
        ? []
        : [`${className}.${keyword} defaults to ${JSON.stringify(actual)}, not ${JSON.stringify(value)}.`];
    });
    return [
      ...(missing.length > 0 ? [`${className} does not declare ${missing.join(', ')}.`] : []),
      ...(unknown.length > 0 ? [`${className} takes ${unknown.join(', ')}, unknown to Agent Tree.`] : []),
      ...defaultMismatches,
    ];
  });
}
