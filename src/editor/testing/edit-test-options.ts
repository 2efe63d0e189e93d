import { basename } from 'node:path';
import * as vscode from 'vscode';
import { getErrorMessage } from '../../common/error-message';
import { loadRecording } from '../../run/replay/recording';
import { saveAsTest } from '../../run/replay/save-test';
import { compileIgnorePattern } from '../../trace/compare/text-comparator';
import type { TestOptions } from '../../trace/events';
import { escapeIcons } from '../escape-icons';
import { escapeLinks } from '../notifications';

const DATE_PATTERN = String.raw`\d{4}-\d\d-\d\d`;

function promptForPattern(value = '') {
  return vscode.window.showInputBox({
    title: 'Text to Ignore',
    prompt: value ? 'A regular expression. Leave it empty to remove it.' : 'A regular expression.',
    placeHolder: `${DATE_PATTERN} for a date`,
    value,
    ignoreFocusOut: true,
    validateInput(input) {
      try {
        return void compileIgnorePattern(input);
      } catch (error) {
        return escapeLinks(getErrorMessage(error));
      }
    },
  });
}

/** The options are stored in the test's run file, so that they also apply in CI. */
export async function editTestOptions(path: string) {
  const { ignore = [], realTools } = (await loadRecording(path)).header.test ?? {};
  const createPatternEditor = (previousPattern?: string) => async (): Promise<TestOptions | undefined> => {
    const input = await promptForPattern(previousPattern);
    if (input === undefined) return undefined;
    return {
      realTools,
      ignore: [...new Set([...ignore.filter((pattern) => pattern !== previousPattern), input])].filter(
        Boolean,
      ),
    };
  };
  const choices = [
    {
      label: '$(add) Ignore Text…',
      detail: "Such as today's date in a prompt.",
      change: createPatternEditor(),
    },
    ...ignore.map((source) => ({
      label: `$(regex) ${escapeIcons(source)}`,
      description: 'ignored',
      change: createPatternEditor(source),
    })),
    {
      label: realTools ? '$(history) Answer Tools from the Recording' : '$(tools) Always Run the Real Tools',
      detail: realTools
        ? 'This test now runs your Python tools for real.'
        : 'Your Python tools run, with their side effects, and their results are compared too.',
      change: async () => ({ ignore, realTools: !realTools }),
    },
  ];
  const picked = await vscode.window.showQuickPick(choices, { title: escapeIcons(basename(path)) });
  const options = await picked?.change();
  if (!options) return;
  await saveAsTest(path, path, options, { overwrite: true });
  vscode.window.setStatusBarMessage("$(check) Saved the test's options", 5000);
}
