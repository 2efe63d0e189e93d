import { renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test, vi } from 'vitest';
import { createGate, replyWithProgram, startMockApi } from '../support/mock-api';
import { openEditor } from './support/editor';
import { GraphPage } from './support/graph-page';
import { startRunInEditor, waitForRunStatus } from './support/runs';
import { TracePage } from './support/trace-page';

const SDK = 'from mistralai.agents import agents\n';
const BANK = `${SDK}from pydantic import BaseModel
class Payment(BaseModel): ...
@agents.tool(name="pay", description="Pay.", input_schema=Payment)
async def pay(args: Payment): return {"paid": "for real"}
agent = agents.Agent(name="bank", model="m", instructions="You pay.", harness=agents.Harness(tools=[pay]))
`;

let api;
let editor;

beforeAll(async () => {
  api = await startMockApi();
  editor = await openEditor({
    env: api.env,
    files: {
      'bank/main.py': BANK,
      'bank/app.py': 'import asyncio\nfrom main import agent\nasyncio.run(agent.run("Pay."))\n',
      'shop/main.py': `${SDK}agent = agents.Agent(name="shop", model="m")\n`,
    },
  });
});
afterEach(({ task }) => task.result?.state === 'fail' && editor.screenshot(`failed ${task.name}`));
afterAll(async () => {
  await editor?.close();
  api.close();
});

async function selectRoot(file: string, name: string) {
  await editor.openFile(file);
  const graph = await GraphPage.open(editor);
  await graph.getCard('').getByText(name, { exact: true }).waitFor();
  await graph.select('');
  return graph;
}

test("a traced program keeps its own project's tool modes while another project's tree is selected", async () => {
  const graph = await selectRoot('bank/main.py', 'bank');
  await graph.selectMenuItem('In a live run, pay: Real', 'Ask First');
  await editor.runCommand('View: Close All Editors');
  await selectRoot('shop/main.py', 'shop');
  await editor.runCommand('View: Close All Editors');

  api.agents['You pay.'] = [replyWithProgram('return await tools.client.pay({})'), 'Done.'];
  await editor.openFile('bank/app.py');
  await editor.runCommand('Agent Tree: Trace Program');
  await editor.page.locator('.quick-input-title', { hasText: 'Trace Program' }).waitFor();
  await editor.submitInput('app.py');
  const trace = await TracePage.find(editor);
  await trace.getButton('Deny').click();
  await trace.waitForStatus('completed');
  expect(api.requests.at(-1).text).toContain('did not allow');
});

test('a stub survives renaming the root and moving its file', async ({ onTestFinished }) => {
  editor.write({ 'till/main.py': BANK.replace('"bank"', '"till"') });
  onTestFinished(() => rmSync(join(editor.directory, 'till'), { recursive: true }));
  const before = await selectRoot('till/main.py', 'till');
  await before.selectMenuItem('In a live run, pay: Real', 'Return This Value');
  await before.frame.getByLabel('Value that pay returns').fill('"paid by the stub"');
  await before.getButton('Apply').click();
  await before.getButton('In a live run, pay: Return This Value').waitFor();
  await editor.runCommand('View: Close All Editors');

  editor.write({ 'till/main.py': BANK.replace('"bank"', '"register"').replace('agent =', 'root =') });
  renameSync(join(editor.directory, 'till/main.py'), join(editor.directory, 'till/register.py'));
  const after = await selectRoot('till/register.py', 'register');
  await after.getButton('In a live run, pay: Return This Value').waitFor();
  api.agents['You pay.'] = [replyWithProgram('return await tools.client.pay({})'), 'Done.'];
  await waitForRunStatus(await startRunInEditor(editor, 'Pay.'), 'idle');
  expect(api.requests.at(-1).text).toContain('paid by the stub');
  await editor.screenshot('tool-mode-after-move');
  await editor.runCommand('Agent Tree: Stop Run');
  await editor.runCommand('View: Close All Editors');
});

test('a double click on Stop starts no new run', async () => {
  api.agents['You pay.'] = [{ text: ['Thinking', createGate()] }];
  await editor.openFile('bank/main.py');
  const trace = new TracePage(await startRunInEditor(editor, 'Pay again.'));
  await trace.frame.getByText('Thinking').first().waitFor();
  await trace.getButton('Stop').click();
  await waitForRunStatus(trace.frame, 'stopped');
  await trace.getButton('Run Again').dispatchEvent('click', { detail: 2 });
  const runs = (await editor.openAgentsView()).getByRole('treeitem', { name: /Pay again/ });
  await runs.first().waitFor();
  await selectRoot('shop/main.py', 'shop');
  expect(await runs.count()).toBe(1);
});

test('F5 on the graph debugs its tree, without asking for a debugger', async () => {
  await (await GraphPage.find(editor)).select('');
  await editor.page.keyboard.press('F5');
  await expect.poll(() => editor.page.locator('.quick-input-title').innerText()).toBe('Debug shop');
  await editor.quickInput.press('Escape');
});

test('keyboard shortcuts work as soon as the graph is opened, and when it is opened again', async () => {
  await editor.runCommand('View: Close All Editors');
  for (let attempt = 0; attempt < 2; attempt++) {
    await editor.openFile('shop/main.py');
    const graph = await GraphPage.open(editor);
    await graph.canvas.and(graph.frame.locator(':focus')).waitFor();
    await editor.page.keyboard.press('a');
    await graph.dialog.getByLabel('Name').waitFor();
    await editor.page.keyboard.press('Escape');
    await graph.canvas.and(graph.frame.locator(':focus')).waitFor();
    await graph.canvas.blur();
    await editor.getTextEditor('main.py').click();
  }
});

test('the VSIX is under 3 MB', () => {
  expect(statSync('agent-tree.vsix').size).toBeLessThan(3e6);
});

test("the extension's page has no broken image or link, and the manual opens from the VSIX", async () => {
  const waitForHeading = (heading: string) =>
    vi.waitUntil(async () => {
      for (const frame of editor.page.frames()) {
        if (
          await frame
            .getByRole('heading', { name: heading })
            .isVisible()
            .catch(() => false)
        )
          return frame;
      }
    }, 30_000);
  await editor.runCommand('View: Close All Editors');
  await editor.page.locator('.activitybar a[aria-label^="Extensions"]').click();
  await editor.page.locator('.extension-list-item', { hasText: 'Agent Tree' }).first().click();
  expect(await (await waitForHeading('First minutes')).locator('img, a[href]:not([href^="#"])').count()).toBe(
    0,
  );
  await editor.screenshot('extension page');

  await editor.runCommand('Agent Tree: Open the Manual');
  await editor.getQuickPickRow('Inheritance').waitFor();
  await editor.screenshot('manual');
  await editor.submitInput('Run file');
  await waitForHeading('The run file');
});

test('an example that is opened from an empty window shows its graph in the new workspace', async () => {
  await editor.page.goto(new URL('?ew=true', editor.page.url()).href);
  await editor.page.locator('.monaco-workbench .statusbar-item').first().waitFor();
  await editor.runCommand('Agent Tree: Open an Example');
  await editor.getQuickPickRow('Support desk').click();
  await editor.getQuickPickRow('..').waitFor();
  await editor.quickInput.fill(`${editor.directory}/`);
  await editor.getQuickPickRow('bank').waitFor();
  await editor.page.getByRole('button', { name: 'Copy the Example Here' }).click();
  await editor.page.waitForURL(/support-desk/);
  const graph = await GraphPage.find(editor);
  await graph.getCard('orders').waitFor();
  expect(await editor.getTextEditor('main.py').isVisible()).toBe(true);
});
