import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { installPython } from './install.mjs';
import { exitWithError, runProgram } from './tools.mjs';

const RESULTS_FILE = 'test-results/bench.jsonl';
const PEER_REQUIREMENTS = {
  adk: ['google-adk==2.17.1'],
  // With a newer OpenTelemetry, this release installs and then fails to import.
  phoenix: ['arize-phoenix==20.26.1', 'opentelemetry-sdk==1.45.3'],
};

const { values: options, positionals: nameFilters } = parseArgs({
  allowPositionals: true,
  options: { peers: { type: 'boolean' }, test: { type: 'string', short: 't' } },
});
const findPeer = (file) => Object.keys(PEER_REQUIREMENTS).find((peer) => file === `beside-${peer}.bench.ts`);

function isSelected(file) {
  if (options.peers ? !file.startsWith('beside-') : findPeer(file)) return false;
  return nameFilters.length > 0 ? nameFilters.some((name) => file.includes(name)) : file !== 'soak.bench.ts';
}

const formatNumber = (value) => Number(value.toPrecision(3)).toLocaleString('en');
const formatMeasurement = (value, unit) => `${formatNumber(value)} ${unit}`;
const formatTarget = (text, isMissed) => `${text}${isMissed ? ' (missed)' : ''}`;

function formatResultCells({ job, value, target, unit }) {
  return [
    job,
    formatMeasurement(value, unit),
    target === undefined ? '' : formatTarget(formatMeasurement(target, unit), value > target),
  ];
}

function formatComparisonCells({ job, ours, peer, theirs, unit = 'ms', timesFaster, atMost, differences }) {
  const ratioCells = timesFaster
    ? [`${formatNumber(theirs / ours)} times faster`, formatTarget(timesFaster, theirs / ours < timesFaster)]
    : [`${formatNumber(ours / theirs)} of it`, formatTarget(`at most ${atMost}`, ours / theirs > atMost)];
  return [
    job,
    formatMeasurement(ours, unit),
    `${peer}: ${formatMeasurement(theirs, unit)}`,
    ...ratioCells,
    differences,
  ];
}

function printTable(headers, rows) {
  const lines = [headers, headers.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  if (rows.length > 0) console.log(`\n${lines.join('\n')}`);
}

const files = readdirSync('test/bench').filter((file) => file.endsWith('.bench.ts') && isSelected(file));
if (files.length === 0)
  exitWithError(
    'No file in test/bench matches the given names. The ADK and Phoenix comparisons require --peers.',
  );
for (const peer of files.map(findPeer).filter(Boolean)) await installPython(peer, PEER_REQUIREMENTS[peer]);

rmSync(RESULTS_FILE, { force: true });
const vitestArgs = ['node_modules/vitest/vitest.mjs', 'run', '--project', 'bench', '--reporter=verbose'];
const filterArgs = [
  ...files.map((file) => `test/bench/${file}`),
  ...(options.test ? ['-t', options.test] : []),
];
if (!runProgram(process.execPath, [...vitestArgs, ...filterArgs])) process.exitCode = 1;

const lines = existsSync(RESULTS_FILE) ? readFileSync(RESULTS_FILE, 'utf8').trim().split('\n') : [];
const results = lines.map((line) => JSON.parse(line));
printTable(['Job', 'Result', 'Target'], results.filter(({ peer }) => !peer).map(formatResultCells));
printTable(
  ['Job', 'Agent Tree', 'Beside', 'Ratio', 'Target', 'Where the work differs'],
  results.filter(({ peer }) => peer).map(formatComparisonCells),
);
