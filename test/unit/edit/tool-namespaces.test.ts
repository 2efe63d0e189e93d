import { expect, test } from 'vitest';
import { getEditedMain, SDK_IMPORT } from './support';

const TOOLS = ['billing', 'docs']
  .map(
    (namespace) =>
      `@agents.tool(name="search", namespace="${namespace}")\ndef ${namespace}(ctx: agents.ToolCallbackContext, /) -> str:\n    """Search."""\n\n\n`,
  )
  .join('');
const createSource = (tools: string) =>
  `${SDK_IMPORT}${TOOLS}agent = agents.Agent(model="m", tools=[${tools}])\n`;

test('tools of one name are added and removed by namespace', async () => {
  const target = { path: '', field: 'tools' } as const;
  const item = { kind: 'python', python: 'docs' } as const;
  expect(await getEditedMain(createSource('billing'), { kind: 'addItem', ...target, item })).toBe(
    createSource('billing, docs'),
  );
  expect(
    await getEditedMain(createSource('billing, docs'), {
      kind: 'removeItem',
      ...target,
      name: 'billing.search',
    }),
  ).toBe(createSource('docs'));
});
