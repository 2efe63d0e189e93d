/** Drives the structure graph of Google's `adk web`. */
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { getToolPythonPath } from '../../../scripts/tools.mjs';
import { createTempDirectory, writeFiles } from '../../support/temp-directory';
import { measureMedian } from '../support/report';
import { waitForRender } from '../support/stopwatch';
import { createMinimalEnv, withPage, withServer } from './server';

const adk = join(dirname(getToolPythonPath('adk')), 'adk');
const DIALOG = 'app-agent-structure-graph-dialog';
const NODE = `${DIALOG} svg.ready g.node`;
const SOURCE = 'apps/tree/agent.py';

/** Generates ADK source for the same tree shape as `generateTreeSource`. */
function generateAdkSource(agentCount: number, fanOut: number) {
  const blocks = Array.from({ length: agentCount }, (_, index) => {
    const children = Array.from(
      { length: fanOut },
      (_, childIndex) => index * fanOut + childIndex + 1,
    ).filter((child) => child < agentCount);
    return `agent_${index} = LlmAgent(
    name="agent_${index}",
    model="gemini-2.5-flash",
    description="Handles part ${index} of the work.",
    instruction="Do part ${index}, check it, and answer in one paragraph.",
    sub_agents=[${children.map((child) => `agent_${child}`).join(', ')}],
)\n`;
  });
  return ['from google.adk.agents import LlmAgent\n', ...blocks.reverse(), 'root_agent = agent_0\n'].join(
    '\n',
  );
}

/**
 * Retries, because a dialog that opens before its layout completes shows "not available" until it is
 * reopened.
 */
async function openGraph(page: Page) {
  const button = 'button.toolbar-icon-button:enabled';
  const hasGraphButton = (button) =>
    [...document.querySelectorAll(button)].some((element) => element.textContent.includes('account_tree'));
  // A locator polls with backoff, which would inflate the peer's time.
  await page.waitForFunction(hasGraphButton, button);
  const outcome = {
    selector: `${DIALOG}:has(svg.ready g.node), ${DIALOG}:not(:has(svg))`,
    text: 'agent_1|not available',
  };
  for (let attempt = 0; attempt < 200; attempt++) {
    const end = await waitForRender(page, outcome, () =>
      page.locator(button, { hasText: 'account_tree' }).dispatchEvent('click'),
    );
    if ((await page.locator(NODE).count()) > 0) return end;
    await page.locator(`${DIALOG} button:has(mat-icon:text-is("close"))`).dispatchEvent('click');
    await page.waitForFunction((dialog) => !document.querySelector(dialog), DIALOG);
  }
  throw new Error("ADK's graph never became available.");
}

export function createAdkProject(agentCount: number, fanOut: number) {
  const source = generateAdkSource(agentCount, fanOut);
  const home = createTempDirectory({ 'apps/tree/__init__.py': 'from . import agent\n', [SOURCE]: source });
  execFileSync(adk, ['telemetry', 'disable'], { env: createMinimalEnv(home) });
  const command = (port: string) => [
    adk,
    'web',
    '--host',
    '127.0.0.1',
    '--port',
    port,
    '--reload_agents',
    'apps',
  ];

  /** The browser is launched before timing starts. */
  const withLaunchedAdk = <Result>(callback: (page: Page, elapsedMs: number) => Promise<Result>) =>
    withPage((page) => {
      const start = Date.now();
      return withServer({ command, home, health: '/list-apps' }, async (url) => {
        await page.goto(`${url}/dev-ui/?app=tree`, { waitUntil: 'commit' });
        const elapsedMs = (await openGraph(page)) - start;
        expect(await page.locator(NODE).count()).toBe(agentCount);
        return callback(page, elapsedMs);
      });
    });

  async function addSubagent(page: Page, name: string) {
    const child = `LlmAgent(name="${name}", model="gemini-2.5-flash"), `;
    await setTimeout(1000);
    const start = Date.now();
    writeFiles(home, { [SOURCE]: source.replace(`agent_${agentCount - 1}]`, `${child}$&`) });
    // ADK shows an edit only after a page reload.
    await page.reload({ waitUntil: 'commit' });
    const elapsedMs = (await openGraph(page)) - start;
    expect(await page.locator(NODE, { hasText: name }).count()).toBe(1);
    return elapsedMs;
  }

  return {
    measureLaunchToGraph: (runCount: number) =>
      measureMedian(runCount, () => withLaunchedAdk(async (_, elapsedMs) => elapsedMs)),
    measureEditToGraph: (runCount: number) =>
      withLaunchedAdk((page) => measureMedian(runCount, (run) => addSubagent(page, `added_${run}`))),
  };
}
