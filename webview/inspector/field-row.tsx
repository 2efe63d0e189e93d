import { useState } from 'react';
import { formatCount } from '../../src/common/format-count';
import type { EditIntent } from '../../src/tree/edit-intent';
import { FIELD_STATE_DISPLAY, formatCaveat, formatFieldState, formatFieldValue } from '../../src/tree/format';
import { getScalar } from '../../src/tree/values';
import { openMenuBelow } from '../graph/chrome/menu';
import { addSubagent } from '../graph/editing/agent-commands';
import { submitEditWithToast } from '../graph/editing/edit';
import { RejectionNote } from '../graph/editing/use-edit';
import { graphHost } from '../graph/state/host';
import { useGraph } from '../graph/state/store';
import { StateMark } from '../graph/state-mark';
import { Button, IconButton } from '../ui/button';
import { Icon } from '../ui/icon';
import type { FieldProps } from './field-props';
import { ItemChooser } from './item-chooser';
import { ItemList } from './item-list';
import { KeywordList } from './keyword-list';
import { LocationLink } from './location-link';
import { StartableList } from './startable-list';
import { ValueEditor } from './value-editor';

type EditorKind = 'value' | 'python' | 'item';

function FieldOrigin({ tree, agent, field: { id, type } }: FieldProps) {
  const resolvedField = agent.fields[id];
  const { span, from, state } = resolvedField;
  if (state === 'default') return null;
  const declaredField = from === null ? undefined : tree.byPath.get(from)?.node.declaredFields[id];
  return (
    <div className="field-origin" title={FIELD_STATE_DISPLAY[state].meaning}>
      {/* `ItemList` shows the replaced items of a list individually. */}
      {formatFieldState(
        id,
        type.kind === 'list' ? { ...resolvedField, replaced: undefined } : resolvedField,
        tree,
      )}
      {span && (
        <>
          {' · '}
          <LocationLink span={span} />
        </>
      )}
      {declaredField?.origin && declaredField.expression && (
        <>
          {' · '}
          <LocationLink span={declaredField.origin}>
            {formatFieldValue(id, { kind: 'scalar', value: declaredField.expression }, 28)}
          </LocationLink>
        </>
      )}
    </div>
  );
}

function FieldSwitch({ agent, field: { id } }: FieldProps) {
  const { path, node } = agent;
  const currentValue = node.declaredFields[id] ? getScalar(node.declaredFields[id].value) : 'unset';
  const renderOption = (label: string, value: boolean | 'unset') => {
    const intent: EditIntent =
      value === 'unset' ? { kind: 'reset', path, field: id } : { kind: 'set', path, field: id, value };
    return (
      <Button
        variant="quiet"
        aria-pressed={currentValue === value}
        onClick={() => currentValue !== value && submitEditWithToast(intent)}
      >
        {label}
      </Button>
    );
  };
  return (
    <fieldset className="switch" aria-label={id}>
      {renderOption(node.kind === 'agent' ? 'Default' : 'Inherit', 'unset')}
      {renderOption('On', true)}
      {renderOption('Off', false)}
    </fieldset>
  );
}

function FieldActions({ agent, field, openEditor }: FieldProps & { openEditor(editor: EditorKind): void }) {
  const { path, node } = agent;
  const { id, type } = field;
  const { state } = agent.fields[id];
  const isDeclared = id in node.declaredFields;
  const isRequired = field.requiredOn?.some((kind) => kind === node.kind);
  // Resetting `subagents` would delete the children, which is done only in the graph.
  const hasChildren = id === 'subagents' && agent.children.length > 0;
  const canReset = isDeclared && !isRequired && !hasChildren;
  const actionLabel =
    type.kind === 'list' ? 'Add' : isDeclared ? 'Edit' : state === 'inherited' ? 'Override' : 'Set';
  const resetField = () => submitEditWithToast({ kind: 'reset', path, field: id });
  const menuItems = [
    { label: 'Write as Python…', run: () => openEditor('python') },
    type.kind === 'list' &&
      node.kind !== 'agent' &&
      state !== 'cleared' &&
      !hasChildren && {
        label: `Clear with ${type.empty}`,
        run: () => submitEditWithToast({ kind: 'clear', path, field: id }),
      },
    !field.rootOnly && {
      label: 'Colour the Graph by This',
      run: () => useGraph.setState({ colourBy: id, view: 'graph' }),
    },
  ];
  const startEditing = () =>
    id === 'subagents' ? addSubagent(path) : openEditor(type.kind === 'list' ? 'item' : 'value');
  return (
    <div className="field-actions">
      {type.kind !== 'switch' && (
        <Button
          variant="link"
          aria-label={`${actionLabel} ${type.kind === 'list' ? 'to ' : ''}${id}`}
          onClick={startEditing}
        >
          {actionLabel}
        </Button>
      )}
      {type.kind !== 'switch' && canReset && (
        <IconButton icon="discard" label={`Reset ${id}`} onClick={resetField} />
      )}
      <IconButton
        icon="ellipsis"
        className="on-hover"
        label={`More for ${id}`}
        aria-haspopup="menu"
        onClick={(event) => openMenuBelow(event, [menuItems])}
      />
    </div>
  );
}

export function FieldRow(props: FieldProps) {
  const { agent, field, locked } = props;
  const { id, type } = field;
  const { value, state, from } = agent.fields[id];
  const [editor, setEditor] = useState<EditorKind>();
  const runtimeSetting = useGraph((graph) =>
    graph.activity.get(agent.path)?.settings.find((setting) => setting.field === id),
  );
  const editable = !locked && (!field.rootOnly || agent.node.kind === 'agent');
  const isNonEmptyList = value.kind === 'list' && type.kind === 'list' && value.items.length > 0;
  const sandbox = id === 'environment' && value.kind === 'object' ? value : undefined;
  const caveat = formatCaveat(value);
  const isExplainedInNotes =
    value === agent.node.unknown?.value || (agent.node.kind === 'subagent' && !agent.parent && from === null);
  const closeEditor = () => setEditor(undefined);
  return (
    <div className="field" data-field={id} data-state={state}>
      <StateMark state={state} />
      <div className="field-head">
        <span className="field-name" title={field.help}>
          {id.slice(id.indexOf('.') + 1)}
        </span>
        <span
          className={value.kind === 'unknown' ? 'field-value code' : 'field-value'}
          title={state === 'default' ? FIELD_STATE_DISPLAY.default.meaning : undefined}
        >
          {isNonEmptyList && !caveat
            ? formatCount(value.items.length, type.of === 'mcp' ? 'server' : type.of)
            : (sandbox?.type ?? formatFieldValue(id, value, 120))}
        </span>
      </div>
      {editable && <FieldActions {...props} openEditor={setEditor} />}
      {locked && (
        <IconButton
          icon="lock"
          label={`${id} is read-only. ${locked.reason}`}
          onClick={() => graphHost.notify('revealLocation', locked.at ?? agent.node.span)}
        />
      )}
      <div className="field-body">
        <FieldOrigin {...props} />
        {editable && type.kind === 'switch' && <FieldSwitch {...props} />}
        {id === 'subagents' ? (
          <StartableList agent={agent} />
        ) : (
          type.kind === 'list' && <ItemList {...props} editable={editable} />
        )}
        {sandbox && <KeywordList keywords={sandbox.fields} />}
        {caveat && !isExplainedInNotes && <p className="note">{caveat}</p>}
        {runtimeSetting && (
          <p className={runtimeSetting.verdict === 'differs' ? 'note warning' : 'note'}>
            <Icon name={runtimeSetting.verdict === 'differs' ? 'diff' : 'play'} />
            In the run, {runtimeSetting.instance} had {runtimeSetting.real}.
          </p>
        )}
        {locked?.isFirst && <RejectionNote rejection={locked} locked />}
        {editable && editor === 'item' && type.kind === 'list' && type.of !== 'subagent' && (
          <ItemChooser {...props} kind={type.of} onClose={closeEditor} />
        )}
        {editable && (editor === 'value' || editor === 'python') && (
          <ValueEditor key={editor} {...props} python={editor === 'python'} onClose={closeEditor} />
        )}
      </div>
    </div>
  );
}
