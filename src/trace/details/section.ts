import type { Json } from '../../common/exact-json';
import { stringifyJson } from '../../common/exact-json';
import { tryParseJson } from '../../common/json-or-text';
import type { SettingComparison } from '../compare-settings';
import type { RunError } from '../events';
import { getNestingDepth } from '../limits';
import type { BlockViewModel, DetailsSectionViewModel, ExpansionState } from '../view/trace-details';

export type DetailsBlock = Pick<BlockViewModel, 'label' | 'format' | 'text'>;

/** A part of the details pane. Its blocks are read from the run file only when it is open. */
export interface DetailsSection {
  title: string;
  hint?: string;
  /** The default, which the user can override. */
  open: boolean;
  getBlocks(): DetailsBlock[];
  settings?: SettingComparison[];
}

export interface SpanDescription {
  facts: [label: string, value: string | false | undefined][];
  sections: (DetailsSection | undefined)[];
}

const MAX_BLOCK_LENGTH = 12_000;
const BLOCKS_PER_PAGE = 40;
const LONG_NUMBER = /\d{16}/;
/** Total indentation grows with the square of the depth, so deeper values are not indented. */
const MAX_INDENT_DEPTH = 50;

const formatJson = (value: unknown) =>
  stringifyJson(value, getNestingDepth(value, MAX_INDENT_DEPTH) > MAX_INDENT_DEPTH ? 0 : 2);

/** Pretty-prints `text` if it is JSON, unless it contains a number that parsing could round. */
export function createTextBlock(text: string, label?: string): DetailsBlock {
  const value = /^\s*[[{]/.test(text) ? tryParseJson(text) : undefined;
  if (value === undefined) return { label, format: 'prose', text };
  return { label, format: 'json', text: LONG_NUMBER.test(text) ? text : formatJson(value) };
}

export function createValueBlock(value: Json, label?: string): DetailsBlock {
  if (typeof value === 'string') return createTextBlock(value, label);
  return { label, format: 'json', text: formatJson(value) };
}

/** Returns an expanded section, or undefined if `candidates` contains no block. */
export function createSection(
  title: string,
  ...candidates: (DetailsBlock | undefined | '')[]
): DetailsSection | undefined {
  const blocks = candidates.filter((block) => typeof block === 'object');
  return blocks.length > 0 ? { title, open: true, getBlocks: () => blocks } : undefined;
}

export function createErrorSection(error: RunError | undefined) {
  if (!error) return undefined;
  const { message, traceback } = error;
  return createSection(
    'Error',
    { format: 'text', text: message },
    traceback && { format: 'traceback', text: traceback.trimEnd() },
  );
}

/** Builds the view model of `section`: its last blocks, each truncated to `MAX_BLOCK_LENGTH`. */
export function toSectionViewModel(
  section: DetailsSection,
  expansionState: ExpansionState,
): DetailsSectionViewModel {
  const { title, hint } = section;
  const open = expansionState.open[title] ?? section.open;
  const blocks = open ? section.getBlocks() : [];
  const omittedCount = Math.max(0, blocks.length - (expansionState.pages[title] ?? 1) * BLOCKS_PER_PAGE);
  return {
    title,
    hint,
    open,
    omittedCount,
    blocks: blocks.slice(omittedCount).map((block, index) => ({
      ...block,
      index: omittedCount + index,
      text: block.text.slice(0, MAX_BLOCK_LENGTH),
      length: block.text.length,
    })),
    settings: open ? section.settings : undefined,
  };
}
