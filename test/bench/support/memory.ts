import type { Page } from 'playwright-core';
import type { createHostProbe } from '../../editor/support/host-probe';

/** The JavaScript heap after garbage collection, in MB. In code-server, webviews share the window's. */
export async function measurePageHeap(page: Page) {
  const session = await page.context().newCDPSession(page);
  await session.send('HeapProfiler.collectGarbage');
  const { usedSize } = await session.send('Runtime.getHeapUsage');
  await session.detach();
  return usedSize / 1e6;
}

/** The extension host after garbage collection, in MB. `heap` includes its buffers. */
export function measureHostMemory(probe: ReturnType<typeof createHostProbe>) {
  return probe.evaluate(async ({ require, workers }) => {
    const session = new (require('node:inspector/promises').Session)();
    session.connect();
    await session.post('HeapProfiler.collectGarbage');
    session.disconnect();

    const { heapUsed, arrayBuffers, rss } = process.memoryUsage();
    const { execFileSync } = require('node:child_process');
    const [worker] = workers();
    const workerRss = worker ? Number(execFileSync('ps', ['-o', 'rss=', '-p', worker.pid])) * 1024 : 0;
    return { heap: (heapUsed + arrayBuffers) / 1e6, rss: rss / 1e6, workerRss: workerRss / 1e6 };
  });
}
