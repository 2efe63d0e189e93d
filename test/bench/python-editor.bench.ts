import { setTimeout } from 'node:timers/promises';
import { test } from 'vitest';
import { GraphPage } from '../editor/support/graph-page';
import type { createHostProbe } from '../editor/support/host-probe';
import type { Workbench } from '../editor/support/workbench';
import { generateTreeSource } from '../support/generated-tree';
import { KEYSTROKE_INTERVAL_MS, withEditor } from './support/editor';
import { formatCountLabel, measureMedian, reportMetric } from './support/report';

const STARTUP_DELAY_MS = 1500;
const STALL_TARGET_MS = 50;
// No file here is named main.py, which would start the extension before the timing does.

/**
 * Returns a function that reports the longest event-loop stall since its last call. With few cores, a stall
 * includes scheduling delay, so the host's CPU time is reported too.
 */
async function watchStalls(probe: ReturnType<typeof createHostProbe>, label: string) {
  await probe.evaluate((host) => {
    let before = process.threadCpuUsage();
    host.busiest = 0;
    setInterval(() => {
      const { user, system } = process.threadCpuUsage(before);
      host.busiest = Math.max(host.busiest, (user + system) / 1000);
      before = process.threadCpuUsage();
    }, 1);
  });
  await probe.getMaxStallMs();
  return async (phase: string) => {
    reportMetric(`Longest host stall ${phase}, ${label}`, await probe.getMaxStallMs(), STALL_TARGET_MS);
    const busiest = await probe.evaluate((host) => {
      const { busiest } = host;
      host.busiest = 0;
      return busiest;
    });
    reportMetric(`Most processor time in one turn ${phase}, ${label}`, busiest, STALL_TARGET_MS);
  };
}

/**
 * Measures, in the page, the time from the input event of `action` until an element of `selector` matches
 * `pattern`.
 */
async function measureTimeUntilText(
  { page }: Workbench,
  action: () => Promise<unknown>,
  selector: string,
  pattern: string,
) {
  await page.evaluate(
    ([selector, pattern]) => {
      let start = 0;
      for (const type of ['keydown', 'mousedown']) {
        addEventListener(type, (event) => (start ||= event.timeStamp), { capture: true, once: true });
      }
      const expectedPattern = new RegExp(pattern);
      window.elapsed = new Promise((resolve) => {
        const observer = new MutationObserver(() => {
          if (![...document.querySelectorAll(selector)].some((row) => expectedPattern.test(row.textContent)))
            return;
          observer.disconnect();
          resolve(performance.now() - start);
        });
        observer.observe(document.body, { subtree: true, childList: true, characterData: true });
      });
    },
    [selector, pattern],
  );
  await action();
  return page.evaluate<number>(() => window.elapsed);
}

/** Opens the file at the root's `max_iterations`, which every subagent inherits. */
async function openAtRoot(editor: Workbench, source: string) {
  await editor.goTo('desk.py', source.split('\n').indexOf('    max_iterations=20,') + 1, 22);
  const hint = editor.getTextEditor('desk.py').locator('.view-line', { hasText: /↓.*max_iterations\s20/ });
  await hint.first().waitFor();
}

function measureKeystrokeToHints(editor: Workbench) {
  return measureMedian(31, async (key) => {
    const [keyName, value] = key % 2 === 0 ? ['1', '201'] : ['Backspace', '20(?!1)'];
    await setTimeout(KEYSTROKE_INTERVAL_MS);
    const action = () => editor.page.keyboard.press(keyName);
    return measureTimeUntilText(editor, action, '.view-line', `↓.*max_iterations\\s${value}`);
  });
}

test.each([
  [10, 50],
  [100, 50],
  [2000, 200],
])('typing among %i agents', (agentCount, targetMs) => {
  const source = generateTreeSource(agentCount);
  return withEditor({ files: { 'desk.py': source } }, async (editor, probe) => {
    const label = formatCountLabel(agentCount, 'agents');
    const reportStall = await watchStalls(probe, label);
    await editor.openAgentsView();
    await openAtRoot(editor, source);
    await reportStall('while opening');
    reportMetric(`Keystroke to inlay hints, ${label}`, await measureKeystrokeToHints(editor), targetMs);
    await reportStall('while typing');

    await (await GraphPage.open(editor)).getCard('').waitFor();
    await editor.getTextEditor('desk.py').click();
    await editor.page.keyboard.press('ControlOrMeta+Home');
    await editor.getTextEditor('desk.py').getByText('SMALL_MODEL').first().waitFor();
    await setTimeout(STARTUP_DELAY_MS);
    await reportStall('while the graph opens and the file scrolls');
    // Worst case: each keystroke shifts every agent's line number, and also updates the graph.
    for (let key = 0; key < 20; key++) {
      await editor.page.keyboard.press(key % 2 === 0 ? 'Enter' : 'Backspace');
      await setTimeout(KEYSTROKE_INTERVAL_MS);
    }
    await reportStall('while adding lines at the top');
  });
});

test('baseline inlay hint latency of VS Code', () => {
  const source = generateTreeSource(100).replace('mistralai', 'no_agents');
  return withEditor({ files: { 'desk.py': source } }, async (editor, probe) => {
    await probe.evaluate(({ vscode }) => {
      vscode.languages.registerInlayHintsProvider('python', {
        provideInlayHints(document) {
          const label = `↓ max_iterations ${/max_iterations=(\d+)/.exec(document.getText())[1]}`;
          return [new vscode.InlayHint(new vscode.Position(document.lineCount - 2, 1), label)];
        },
      });
    });
    await openAtRoot(editor, source);
    reportMetric(
      'Keystroke to the hint of a provider that answers at once',
      await measureKeystrokeToHints(editor),
    );
  });
});

test('the first tree among 5,000 files', () => {
  const modules = Array.from({ length: 4999 }, (_, index) => [
    `app/part_${index % 100}/module_${index}.py`,
    `import os\nfrom app.part_${(index + 1) % 100} import module_${index + 1}\n\n${`def work_${index}(value: int) -> int:\n    return value + ${index}\n\n`.repeat(40)}`,
  ]);
  const files = {
    'app/desk.py': generateTreeSource(20),
    'pyproject.toml': '[tool.mistralai.agents]\nentrypoint = "app.desk:agent"\n',
    ...Object.fromEntries(modules),
  };
  return withEditor({ files }, async (editor, probe) => {
    const reportStall = await watchStalls(probe, '5,000 files');
    const elapsedMs = await measureTimeUntilText(
      editor,
      () => editor.openAgentsView(),
      '.monaco-list-row',
      'entry point',
    );
    reportMetric('Activation to the first tree, 5,000 files', elapsedMs, 1000);
    await reportStall('while activating');
  });
});
