import { useState } from 'react';
import { stringifyJson } from '../../src/common/exact-json';
import { parseJsonOrText, tryParseJson } from '../../src/common/json-or-text';
import type { GraphToolMode } from '../../src/protocol/graph';
import { findToolMode } from '../../src/trace/tool-mode-lookup';
import { TOOL_MODE_LABELS } from '../graph/canvas/card-content';
import { openMenuBelow } from '../graph/chrome/menu';
import { graphHost } from '../graph/state/host';
import { useGraph } from '../graph/state/store';
import { Button } from '../ui/button';
import { Icon } from '../ui/icon';
import { EditorForm } from './editor-form';

function setToolMode(tool: string, mode: GraphToolMode): void {
  const tree = useGraph.getState().tree?.ref;
  if (tree) graphHost.notify('setToolMode', { tree, tool, mode });
}

/** Selects how a live run handles calls to `tool`, for all agents of the tree. */
export function ToolModeButton({ tool, onReturn }: { tool: string; onReturn(): void }) {
  const mode = useGraph((state) => findToolMode(state.toolModes, tool)?.mode ?? 'real');
  const createModeItem = (itemMode: GraphToolMode['mode'], run: () => void, labelSuffix = '') => ({
    label: TOOL_MODE_LABELS[itemMode].label + labelSuffix,
    checked: mode === itemMode,
    run,
  });
  const menuItems = [
    createModeItem('real', () => setToolMode(tool, { mode: 'real' })),
    createModeItem('ask', () => setToolMode(tool, { mode: 'ask' })),
    createModeItem('return', onReturn, '…'),
  ];
  return (
    <Button
      variant="quiet"
      className="tool-mode"
      data-mode={mode}
      aria-label={`In a live run, ${tool}: ${TOOL_MODE_LABELS[mode].label}`}
      aria-haspopup="menu"
      title="What a live run does when this tool is called"
      onClick={(event) => openMenuBelow(event, [menuItems])}
    >
      {TOOL_MODE_LABELS[mode].label}
      <Icon name="chevron-down" />
    </Button>
  );
}

export function ReturnValueEditor({ tool, onClose }: { tool: string; onClose(): void }) {
  const mode = useGraph((state) => state.toolModes.get(tool));
  const [text, setText] = useState(mode?.mode === 'return' ? (stringifyJson(mode.value, 2) ?? '') : '');
  const isJson = tryParseJson(text) !== undefined;
  const submitForm = () => {
    setToolMode(tool, { mode: 'return', value: text.trim() ? parseJsonOrText(text) : undefined });
    onClose();
  };
  return (
    <EditorForm label={`What ${tool} returns`} confirmLabel="Apply" onSubmit={submitForm} onClose={onClose}>
      <textarea
        className="code"
        aria-label={`Value that ${tool} returns`}
        placeholder='{"status": "ok"}'
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <p className="note">
        In a live run, {tool} is not called, and the model gets{' '}
        {isJson ? 'this JSON' : text.trim() ? 'this as text' : 'a stand-in result'}.
      </p>
    </EditorForm>
  );
}
