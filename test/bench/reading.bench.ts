import { expect, test } from 'vitest';
import { Workspace } from '../../src/analysis/workspace';
import { toProjectPath } from '../../src/project/paths';
import { loadTestParser } from '../support/python';
import { createTempDirectory } from '../support/temp-directory';
import { measureMedianTime, reportMetric } from './support/report';

test('finding the candidates among 5,000 Python files', async () => {
  const body = 'def handle(request):\n    return json.dumps({"ok": os.getpid()})\n\n'.repeat(50);
  const modules = Array.from({ length: 5000 }, (_, index) => [
    `app/part_${index % 250}/module_${index}.py`,
    `import json\nimport os\n\nfrom app.shared import helper_${index % 40}\n\n${body}`,
  ]);
  const files = { '.gitignore': '*.pyc\nbuild/\n.env\n', 'main.py': 'from mistralai import agents\n' };
  const directory = toProjectPath(createTempDirectory({ ...Object.fromEntries(modules), ...files }));
  const parser = await loadTestParser();
  const findCandidates = () =>
    expect(new Workspace([directory], parser, 'mistralai').getCandidates()).toHaveLength(1);
  reportMetric(
    'Find the files that use the SDK among 5,000',
    await measureMedianTime(3, findCandidates),
    500,
  );
});
