import { useEffect, useState } from 'react';
import type { ItemDefinition } from '../../src/refactor/plan';
import type { ListItem } from '../../src/tree/edit-intent';
import type { ItemKind } from '../../src/tree/fields';
import { getListItems } from '../../src/tree/values';
import { RejectionNote, useEdit } from '../graph/editing/use-edit';
import { graphHost } from '../graph/state/host';
import { useGraph } from '../graph/state/store';
import { Button } from '../ui/button';
import { EditorForm } from './editor-form';
import type { FieldProps } from './field-props';
import { useAccountChoices } from './use-account-choices';

const MAX_LISTED_DEFINITIONS = 50;

/** Subagents are added on the graph. */
type AddableItemKind = Exclude<ItemKind, 'subagent'>;

const PROMPTS: Record<AddableItemKind, { label: string; placeholder: string; confirmLabel?: string }> = {
  tool: { label: 'Tool', placeholder: 'Find a tool, or name a new one', confirmLabel: 'New Tool' },
  hook: { label: 'Hook', placeholder: 'Find a hook of this project' },
  connector: { label: 'Connector', placeholder: 'The connector’s name, such as github', confirmLabel: 'Add' },
  mcp: { label: 'Server name', placeholder: 'A name for the server, such as docs', confirmLabel: 'Add' },
  skill: { label: 'Skill folder', placeholder: 'A folder that holds SKILL.md', confirmLabel: 'Add' },
};

function useDefinitions(kind: ItemKind): ItemDefinition[] | undefined {
  const [definitions, setDefinitions] = useState<ItemDefinition[]>();
  useEffect(() => {
    const tree = useGraph.getState().tree?.ref;
    if (!tree || (kind !== 'tool' && kind !== 'hook')) return;
    void graphHost.request('getDefinitions', tree).then((response) => setDefinitions(response[`${kind}s`]));
  }, [kind]);
  return definitions;
}

/** Adds a tool, hook, connector, MCP server or skill to a list. */
export function ItemChooser({
  agent,
  field,
  kind,
  onClose,
}: FieldProps & { kind: AddableItemKind; onClose(): void }) {
  const { value, state } = agent.fields[field.id];
  const hasInheritedItems = state === 'inherited' && (value.kind !== 'list' || value.items.length > 0);
  const [keepInherited, setKeepInherited] = useState(true);
  const [text, setText] = useState('');
  const [detail, setDetail] = useState('');
  const { submitIntent, rejection } = useEdit(onClose);
  const definitions = useDefinitions(kind);
  const addItem = (item: ListItem) =>
    submitIntent({
      kind: 'addItem',
      path: agent.path,
      field: field.id,
      item,
      keepInherited: hasInheritedItems && keepInherited,
    });
  const addDefinition = ({ file, variable }: ItemDefinition) =>
    addItem({ kind: 'definition', file, variable });

  const name = text.trim();
  const existingNames = new Set(
    hasInheritedItems && !keepInherited ? [] : getListItems(value).map((item) => item.name),
  );
  const candidates = definitions?.filter(
    (item) => !existingNames.has(item.name) && item.name.toLowerCase().includes(name.toLowerCase()),
  );
  const exactMatch = candidates?.find((item) => item.name === name);
  const accountChoices = useAccountChoices(kind).filter(
    ({ label }) => !existingNames.has(label) && label.toLowerCase().includes(name.toLowerCase()),
  );
  const { label, placeholder, confirmLabel } = PROMPTS[kind];

  function submitForm() {
    const existing = exactMatch ?? (kind === 'hook' ? candidates?.[0] : undefined);
    if (existing) void addDefinition(existing);
    else if (kind === 'tool')
      void addItem({ kind: 'newTool', name, description: detail.trim() || undefined });
    else if (kind === 'connector') void addItem({ kind, name });
    else if (kind === 'mcp') void addItem({ kind, name, url: detail.trim() });
    else if (kind === 'skill') void addItem({ kind, directory: name });
  }

  async function browseForDirectory() {
    const tree = useGraph.getState().tree?.ref;
    const directory = tree && (await graphHost.request('pickDirectory', tree));
    if (directory) setText(directory);
  }

  const extraActions =
    kind === 'skill' ? (
      <Button variant="link" onClick={browseForDirectory}>
        Browse…
      </Button>
    ) : (
      kind === 'connector' && (
        <Button variant="link" onClick={() => addItem({ kind, name: '*' })}>
          All of the user’s
        </Button>
      )
    );
  return (
    <EditorForm
      label={`Add to ${field.id}`}
      confirmLabel={exactMatch ? 'Add' : confirmLabel}
      extraActions={extraActions}
      onSubmit={submitForm}
      onClose={onClose}
    >
      {hasInheritedItems && (
        <label
          className="option"
          title="Setting a list replaces the inherited one. This shares the parent’s list, so the two stay in step."
        >
          <input
            type="checkbox"
            checked={keepInherited}
            onChange={(event) => setKeepInherited(event.target.checked)}
          />
          Keep the parent’s and add
        </label>
      )}
      <input
        aria-label={label}
        placeholder={placeholder}
        required
        spellCheck={false}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      {kind === 'mcp' && (
        <input
          aria-label="Server address"
          type="url"
          placeholder="https://…"
          required
          value={detail}
          onChange={(event) => setDetail(event.target.value)}
        />
      )}
      {kind === 'tool' && name && !exactMatch && (
        <input
          aria-label="What the new tool does"
          placeholder="What the new tool does"
          value={detail}
          onChange={(event) => setDetail(event.target.value)}
        />
      )}
      <div className="definitions">
        {accountChoices.slice(0, MAX_LISTED_DEFINITIONS).map(({ value, label, detail, item }) => (
          <Button key={value} variant="quiet" title={detail} onClick={() => item && addItem(item)}>
            {label}
            <span className="muted ellipsis">{detail}</span>
          </Button>
        ))}
        {candidates?.slice(0, MAX_LISTED_DEFINITIONS).map((definition) => (
          <Button
            key={`${definition.file}:${definition.variable}`}
            variant="quiet"
            title={definition.detail}
            onClick={() => addDefinition(definition)}
          >
            {definition.name}
            <span className="muted ellipsis">{definition.detail}</span>
          </Button>
        ))}
      </div>
      {candidates?.length === 0 && !name && <p className="note">The project defines no other {kind}.</p>}
      <RejectionNote rejection={rejection} />
    </EditorForm>
  );
}
