import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyEdits } from '../../../src/python/edit/text-edit';
import { openProject } from '../../support/edited-project';
import { createTempDirectory } from '../../support/temp-directory';
import { sdkPython } from '../../support/tools';

const specialText = fc.constantFrom(
  '"',
  "'",
  '"""',
  "'''",
  '\\',
  '\n',
  '\r',
  '\r\n',
  '\t',
  ' ',
  '{',
  '}',
  '#',
  '\0',
  '\f',
  '\u2028',
  '\ufeff',
  '\ud800 ',
  'N{x}',
  'One ',
  'two',
);
const anyText = fc
  .array(fc.oneof({ arbitrary: specialText, weight: 4 }, fc.string({ unit: 'binary', maxLength: 3 })), {
    maxLength: 10,
  })
  .map((parts) => parts.join(''));

const LITERAL_FORMS = [
  '"One two"',
  "'''One\ntwo'''",
  'r"One two"',
  'f"One {2} two"',
  '("One "\n    "two")',
  'dedent("""\n    One\n    two\n    """).strip()',
];

/** Runs each source with a stub SDK, and prints the code points of its `instructions`. */
const READ_INSTRUCTIONS_SCRIPT = `
import json, sys, types
sys.modules["mistralai"] = types.SimpleNamespace(agents=types.SimpleNamespace(Agent=dict))
def instructions(source):
    scope = {}
    exec(source.encode(), scope)
    return [ord(character) for character in scope["agent"]["instructions"]]
print(json.dumps([instructions(source) for source in json.load(sys.stdin.buffer)]))
`;

test('any text that replaces any string literal form round-trips through CPython', async () => {
  const project = await openProject(createTempDirectory({ 'main.py': '' }));
  const samples = fc.sample(
    fc.tuple(anyText, fc.constantFrom(...LITERAL_FORMS), fc.constantFrom('\n', '\r\n')),
    {
      seed: 5,
      numRuns: 600,
    },
  );
  const sources = samples.map(([text, form, eol]) => {
    const before = `from textwrap import dedent\nfrom mistralai import agents\nagent = agents.Agent(\n    model="m",\n    instructions=${form},\n)\n`;
    project.analyser.setOverlay(project.tree.file, before.replaceAll('\n', eol));
    const plan = project.plan({ kind: 'set', path: '', field: 'instructions', value: text });
    expect(plan, JSON.stringify(text)).toMatchObject({ kind: 'ready' });
    return applyEdits(project.read(), plan.changes[0]?.edits ?? []);
  });
  const actualCodePoints = JSON.parse(
    execFileSync(sdkPython, ['-W', 'error', '-c', READ_INSTRUCTIONS_SCRIPT], {
      input: JSON.stringify(sources),
      encoding: 'utf8',
    }),
  );
  expect(actualCodePoints).toEqual(
    samples.map(([text]) => [...text].map((character) => character.codePointAt(0))),
  );
});
