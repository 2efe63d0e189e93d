import { expect } from 'vitest';
import { applyEdits } from '../../../src/python/edit/text-edit';
import type { EditIntent, EditRequest } from '../../../src/tree/edit-intent';
import { openProject } from '../../support/edited-project';
import { createTempDirectory } from '../../support/temp-directory';

export const SDK_IMPORT = 'from mistralai import agents\n\n';

/** A subagent's call on one line. */
export const formatSubagent = (name: string, extra = '') =>
  `agents.Subagent(name="${name}", description="D", instructions="I"${extra})`;
/** A root's statement on one line. */
export const formatRoot = (extra: string) => `agent = agents.Agent(model="m", ${extra})\n`;

type Files = Record<string, string>;
type Intent = EditIntent | ((directory: string) => EditIntent);

export async function planTestEdit(files: string | Files, intent: Intent, extra: Partial<EditRequest> = {}) {
  const project = await openProject(
    createTempDirectory(typeof files === 'string' ? { 'main.py': files } : files),
  );
  return { project, plan: project.plan(typeof intent === 'function' ? intent(project.root) : intent, extra) };
}

/** The text of each file that the edit changes. */
export async function getEditedFiles(
  files: string | Files,
  intent: Intent,
  extra: Partial<EditRequest> = {},
): Promise<Files> {
  const { project, plan } = await planTestEdit(files, intent, { confirmed: true, ...extra });
  expect(plan, plan.kind === 'refused' ? plan.reason : undefined).toMatchObject({ kind: 'ready' });
  const changes = plan.kind === 'ready' ? plan.changes : [];
  return Object.fromEntries(
    changes.map(({ file, before, edits }) => [
      file.slice(project.root.length + 1),
      applyEdits(before, edits),
    ]),
  );
}

export const getEditedMain = async (main: string, intent: Intent, extra: Partial<EditRequest> = {}) =>
  (await getEditedFiles(main, intent, extra))['main.py'];

export const createSetIntent = (
  path: string,
  field: string,
  value: Extract<EditIntent, { kind: 'set' }>['value'],
) => ({ kind: 'set', path, field, value }) as const;
export const createAddIntent = (path: string, name: string) =>
  ({ kind: 'add', path, name, description: 'D', instructions: 'I' }) as const;
