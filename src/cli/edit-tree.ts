import { createPatch, FILE_HEADERS_ONLY } from 'diff';
import { getInstalledSdk } from '../analysis/installed-sdk';
import { resolveProgram } from '../analysis/open-trees';
import { findInterpreter } from '../environment/interpreter';
import { loadParser } from '../project/load-parser';
import { getRelativePath } from '../project/paths';
import { applyEdits } from '../python/edit/text-edit';
import { formatImpact } from '../refactor/plan';
import { planEdit } from '../refactor/plan-edit';
import type { EditProject } from '../refactor/snapshot';
import type { EditRequest } from '../tree/edit-intent';
import type { EditFlags } from './edit';
import { writeChanges } from './edit-files';
import { parseEditIntent } from './edit-intent';

const MAX_DISPLAYED_CHANGES = 20;

export async function editTree(
  target: string,
  node: string,
  editArguments: string[],
  flags: EditFlags,
): Promise<void> {
  const intent = parseEditIntent(node, editArguments, flags);
  const { analyser, baseDirectory, tree } = await resolveProgram(target);
  const parser = await loadParser();
  const project: EditProject = {
    analyser,
    getInstalledSdk(projectRoot) {
      const python = findInterpreter(projectRoot)?.python;
      return python ? getInstalledSdk(python, parser) : undefined;
    },
  };
  // Only the named agent changes, unless `--all` is passed.
  const request: EditRequest = { tree: tree.ref, intent, confirmed: true, scope: flags.all ? 'all' : 'one' };
  const plan = planEdit(project, request);
  if (plan.kind === 'choice') throw new Error(plan.question);
  if (plan.kind === 'refused') {
    const locationPrefix = plan.at
      ? `${getRelativePath(baseDirectory, plan.at.file)}:${plan.at.line + 1}: `
      : '';
    const canApplyToAll = !flags.all && planEdit(project, { ...request, scope: 'all' }).kind === 'ready';
    throw new Error(
      `${locationPrefix}${plan.reason}${canApplyToAll ? ' Pass --all to change it for all of them.' : ''}`,
    );
  }

  const { changes, label, impact } = plan;
  if (flags.dryRun) {
    for (const { file, before, edits } of changes) {
      const options = { headerOptions: FILE_HEADERS_ONLY };
      process.stdout.write(
        createPatch(
          getRelativePath(baseDirectory, file),
          before,
          applyEdits(before, edits),
          undefined,
          undefined,
          options,
        ),
      );
    }
    return;
  }
  writeChanges(changes);
  const files = changes.map(({ file }) => getRelativePath(baseDirectory, file)).join(', ');
  const lines = formatImpact(impact, MAX_DISPLAYED_CHANGES).map((line) => `  ${line}`);
  console.log([files ? `${label}: changed ${files}.` : `${label}: nothing to change.`, ...lines].join('\n'));
}
