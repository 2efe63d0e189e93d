import type { Command } from 'commander';

export interface EditFlags {
  description?: string;
  instructions?: string;
  expression?: boolean;
  keepSettings?: boolean;
  all?: boolean;
  dryRun?: boolean;
}

const EDITS_HELP = `
Edits:
  set FIELD VALUE   VALUE is plain text for a text field, and Python otherwise
  reset FIELD       inherit the field again
  clear FIELD       empty a list
  add NAME          add a subagent, with --description and --instructions
  rename NAME
  move PARENT       make it the last subagent of PARENT
  remove`;

export function addEditCommand(program: Command): void {
  program
    .command('edit')
    .description('Change one agent, as a small edit to its Python.')
    .argument('<file>', 'FILE or FILE:NAME')
    .argument('<node>', "the agent's path, such as planner/writer; / is the root")
    .argument('<edit...>', 'one of the edits below')
    .option('--description <text>', "with add: the description that the parent's model uses to delegate")
    .option('--instructions <text>', 'with add: its system prompt')
    .option('--expression', 'with set: VALUE is Python, even for a text field')
    .option('--keep-settings', 'with move: explicitly set the values that it would no longer inherit')
    .option('--all', 'change shared code for every agent that uses it')
    .option('--dry-run', 'print the diff and write nothing')
    // A prompt may start with a dash. Unexpected arguments are still rejected, by `parseEditIntent`.
    .allowUnknownOption()
    .addHelpText('after', EDITS_HELP)
    .action(async (file: string, node: string, editArguments: string[], flags: EditFlags) => {
      const { editTree } = await import('./edit-tree');
      await editTree(file, node, editArguments, flags);
    });
}
