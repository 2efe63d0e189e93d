import { fetchEvent } from '../event-store';
import type { RunRecord } from './conversation';
import {
  createErrorSection,
  createSection,
  createTextBlock,
  createValueBlock,
  type DetailsBlock,
  type SpanDescription,
} from './section';

/** Returns the program's output, with one block for consecutive chunks of the same stream. */
function createOutputBlocks({ index, store }: RunRecord): DetailsBlock[] {
  const blocks: DetailsBlock[] = [];
  for (const ordinal of index.output) {
    const chunk = fetchEvent(store, 'output', ordinal);
    const lastBlock = blocks.at(-1);
    if (chunk && lastBlock?.label === chunk.stream) lastBlock.text += chunk.text;
    else if (chunk) blocks.push({ label: chunk.stream, format: 'traceback', text: chunk.text });
  }
  return blocks;
}

export function describeRunDetails(record: RunRecord): SpanDescription {
  const { header, end, text, output, roots } = record.index;
  const { program, versions, sessionInputs } = header ?? {};
  const streamedText = roots.at(-1)?.instance.lastModelCall?.model?.streamed?.text;
  const answer = streamedText ?? end?.text ?? text;
  const outputSection = {
    title: 'Program output',
    open: output.length < 200,
    getBlocks: () => createOutputBlocks(record),
  };
  const target = [program?.file ?? program?.module, program?.variable].filter(Boolean).join(':');
  return {
    facts: [
      ['Program', [target, ...(program?.args ?? [])].join(' ')],
      ['Started', header && new Date(header.startedAt).toLocaleString()],
      ['Python', [versions?.python, header?.interpreter].filter(Boolean).join(', ')],
      ['SDK', versions?.sdk],
      ['Exit code', end?.exitCode?.toString()],
    ],
    sections: [
      createErrorSection(end?.failure),
      createSection('What changed', end?.failure?.diff && { format: 'diff', text: end.failure.diff }),
      createSection('Answer', answer && createTextBlock(answer)),
      createSection('Message', header?.message && createTextBlock(header.message)),
      sessionInputs && Object.keys(sessionInputs).length > 0
        ? createSection('Session inputs', createValueBlock(sessionInputs))
        : undefined,
      output.length > 0 ? outputSection : undefined,
    ],
  };
}
