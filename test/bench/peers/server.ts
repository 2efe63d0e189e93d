import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { Page } from 'playwright-core';
import { vi } from 'vitest';
import { launchBrowser } from '../../editor/support/editor';
import { VIEWPORT } from '../support/editor';

async function findFreePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return String(port);
}

/** Excludes the host's keys, proxies and settings from a peer's environment. */
export const createMinimalEnv = (home: string) => ({ PATH: process.env.PATH, HOME: home });

interface Server {
  command(port: string): string[];
  home: string;
  /** The path of the health check endpoint. */
  health: string;
}

/** Starts a peer on a free loopback port, and kills it after `callback`. */
export async function withServer<Result>(
  { command, home, health }: Server,
  callback: (url: string) => Promise<Result>,
) {
  const port = await findFreePort();
  const [program, ...args] = command(port);
  const child = spawn(program, args, {
    cwd: home,
    env: createMinimalEnv(home),
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  let log = '';
  child.stderr.on('data', (text) => {
    log = (log + text).slice(-4000);
  });
  const url = `http://127.0.0.1:${port}`;
  try {
    const isHealthy = async () => {
      if (child.exitCode !== null) throw new Error(`${program} ended before it listened:\n${log}`);
      return (await fetch(url + health).catch(() => undefined))?.ok;
    };
    await vi.waitUntil(isHealthy, { timeout: 120_000, interval: 20 });
    return await callback(url);
  } finally {
    child.kill();
    await exited;
  }
}

/** A page with an empty cache, in a browser that reaches only loopback. */
export async function withPage<Result>(callback: (page: Page) => Promise<Result>) {
  const browser = await launchBrowser();
  const page = await browser.newPage({ viewport: VIEWPORT });
  page.setDefaultTimeout(90_000);
  try {
    return await callback(page);
  } catch (error) {
    await page.screenshot({ path: 'test-results/failed peer.png' });
    throw error;
  } finally {
    await browser.close();
  }
}
