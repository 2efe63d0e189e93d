import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { GraphPage } from '../editor/support/graph-page';
import { generateTreeSource } from '../support/generated-tree';
import { createAdkProject } from './peers/adk';
import { prepareCommand, withEditor } from './support/editor';
import { formatCountLabel, measureMedian, reportComparison } from './support/report';
import { getRenderTimestamp, measureRenderTime, watchNewFrames } from './support/stopwatch';

const FAN_OUT = 6;
const peer = 'ADK web';

describe.each([100, 1000])('%i agents:', (agentCount) => {
  const source = generateTreeSource(agentCount, { fanOut: FAN_OUT });
  // A file named main.py would start the extension with the window, as would opening any Python file.
  const workspace = { files: { 'desk.py': source } };
  const differences = `ADK draws every agent's name; we draw the cards in view, with what they inherit${agentCount > 150 ? ', and fold the lower levels' : ''}.`;

  test('edit to updated graph', async () => {
    // Uncommenting `addedLine` adds a subagent in one keystroke.
    const addedLine = '# agents.Subagent(name="added", description="A.", instructions="B."),';
    const text = source.replace(`agent_${agentCount - 1}]`, `\n${addedLine}\n$&`);
    const ourValue = await withEditor({ files: { 'desk.py': text } }, async (editor) => {
      await editor.openFile('desk.py');
      const { frame } = await GraphPage.open(editor);
      await editor.getTextEditor('desk.py').click();
      await editor.goTo('desk.py', text.split('\n').indexOf(addedLine) + 1);
      const toggleComment = () => editor.page.keyboard.press('ControlOrMeta+/');
      const selector = '.card[data-path$="/added"]';
      return measureMedian(9, async () => {
        await setTimeout(500);
        const elapsedMs = await measureRenderTime(frame, { selector }, toggleComment);
        await setTimeout(200);
        await toggleComment();
        await frame.locator(selector).waitFor({ state: 'detached' });
        return elapsedMs;
      });
    });
    reportComparison({
      job: `Edit to updated graph, ${formatCountLabel(agentCount, 'agents')}`,
      ours: ourValue,
      peer,
      theirs: await createAdkProject(agentCount, FAN_OUT).measureEditToGraph(5),
      timesFaster: 10,
      differences: `The last leaf gets a sibling. ADK needs a save, a reload and a click, and imports the file; we read unsaved text. ${differences}`,
    });
  });

  test('open the graph', async () => {
    const ourValue = await measureMedian(3, () =>
      withEditor(workspace, async (editor, probe) => {
        await watchNewFrames(editor.page, { selector: '.card[data-path]' });
        const openGraph = await prepareCommand(editor, 'Agent Tree: Open Graph');
        const isActive = ({ vscode }) => vscode.extensions.getExtension('agent-tree.agent-tree').isActive;
        expect(await probe.evaluate(isActive)).toBe(false);
        const start = Date.now();
        await openGraph();
        return (await getRenderTimestamp((await GraphPage.find(editor)).frame)) - start;
      }),
    );
    reportComparison({
      job: `Open the graph, extension not yet active, ${formatCountLabel(agentCount, 'agents')}`,
      ours: ourValue,
      peer,
      theirs: await createAdkProject(agentCount, FAN_OUT).measureLaunchToGraph(3),
      timesFaster: 2,
      differences: `ADK starts a Python server; our editor is open already. Both browsers have an empty cache. ${differences}`,
    });
  });
});
