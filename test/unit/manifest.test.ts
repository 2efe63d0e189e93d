import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { listManualPages } from '../../scripts/readme.mjs';
import { launchConfigSchema } from '../../src/debug/launch-config';
import { CONTRIBUTED_COMMANDS } from '../../src/editor/command-names';
import { settingsSchema } from '../../src/editor/settings-schema';

const { commands, configuration, debuggers, menus, ...otherParts } = manifest.contributes;
const readText = (file: string) => readFileSync(file, 'utf8');
const readFirstColumn = (page: string, heading: string) =>
  [
    ...readText(page)
      .split(`## ${heading}`)[1]
      .split('\n## ')[0]
      .matchAll(/^\| [`*]+(.+?)[`*]+ \|/gm),
  ]
    .map(([, name]) => name)
    .sort();

test('the manual lists exactly the settings', () => {
  expect(readFirstColumn('docs/settings.md', 'Settings')).toEqual(
    Object.keys(configuration.properties).sort(),
  );
});

test('the manual lists exactly the commands', () => {
  expect(readFirstColumn('docs/settings.md', 'Commands')).toEqual(commands.map(({ title }) => title).sort());
});

test('the manual and the manifest describe exactly the launch attributes', () => {
  const { noDebug: _, ...attributes } = launchConfigSchema.shape;
  expect(readFirstColumn('docs/debugging.md', 'Launch configuration')).toEqual(
    Object.keys(attributes).sort(),
  );
  const manifestAttributes = Object.keys(debuggers[0].configurationAttributes.launch.properties);
  expect([...manifestAttributes, 'approve'].sort()).toEqual(Object.keys(attributes).sort());
});

test('every command is in the one category', () => {
  expect(commands.filter(({ category }) => category !== 'Agent Tree')).toEqual([]);
});

test('menus, keys and links name only commands that exist', () => {
  const referencedCommands = JSON.stringify({ menus, otherParts }).match(
    /(?<="command":"|command:)agentTree\.\w+/g,
  );
  const declared = new Set(commands.map(({ command }) => command));
  expect(referencedCommands.filter((command) => !declared.has(command))).toEqual([]);
});

test("the manual's links lead to files", () => {
  const pages = [
    'README.md',
    ...readdirSync('docs')
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const targets = pages.flatMap((page) =>
    [...readText(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) =>
      join(dirname(page), target),
    ),
  );
  expect(targets.filter((target) => !existsSync(target))).toEqual([]);
  // Only the pages ship in the VSIX.
  expect(targets.filter((target) => target !== 'LICENSE' && !target.startsWith('docs'))).toEqual([]);
  expect(listManualPages(readText('README.md')).sort()).toEqual(pages.slice(1).sort());
});

test('the typed command names are exactly those of the manifest', () => {
  expect(CONTRIBUTED_COMMANDS.map((name) => `agentTree.${name}`).sort()).toEqual(
    commands.map(({ command }) => command).sort(),
  );
});

test('the settings schema has exactly the settings of the manifest, with their defaults', () => {
  const defaults = Object.entries(configuration.properties).map(([id, setting]) => [
    id.replace('agentTree.', ''),
    setting.default,
  ]);
  expect(settingsSchema.parse({})).toEqual({ ...Object.fromEntries(defaults), apiUrl: '' });
});
