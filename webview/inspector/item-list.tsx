import { useState } from 'react';
import { formatItem } from '../../src/tree/format';
import { diffInheritedItems } from '../../src/tree/inherit';
import type { FieldItem } from '../../src/tree/model';
import { getListItems } from '../../src/tree/values';
import { submitEditWithToast } from '../graph/editing/edit';
import { Button, IconButton } from '../ui/button';
import type { FieldProps } from './field-props';
import { LocationLink } from './location-link';
import { ReturnValueEditor, ToolModeButton } from './tool-mode';

const INITIAL_ITEM_COUNT = 12;

/** Returns the visible prefix of `items`, and a button that shows more. */
export function useTruncatedList<Entry>(items: readonly Entry[]) {
  const [count, setCount] = useState(INITIAL_ITEM_COUNT);
  const showMoreButton = items.length > count && (
    <li>
      <Button variant="link" onClick={() => setCount(count * 5)}>
        Show more ({items.length - count} left)
      </Button>
    </li>
  );
  return [items.slice(0, count), showMoreButton] as const;
}

const formatItemTooltip = ({ name, details = {} }: FieldItem) =>
  [name, ...Object.entries(details).map(([key, value]) => `${key}: ${value}`)].join('\n');

/** Shows the items of a list field, and marks those added or removed relative to the parent. */
export function ItemList({ agent, field: { id }, editable }: FieldProps & { editable: boolean }) {
  const resolvedField = agent.fields[id];
  const { gained, lost } = diffInheritedItems(resolvedField);
  const [items, showMoreButton] = useTruncatedList(
    getListItems(resolvedField.value).map((item, index) => ({ item, index })),
  );
  const [removedItems, showMoreRemovedButton] = useTruncatedList(lost);
  const [editedTool, setEditedTool] = useState<string>();
  return (
    <ul className="items">
      {items.map(({ item, index }) => (
        <li key={index} data-item={item.name}>
          <div className="item" title={formatItemTooltip(item)}>
            {item.span ? (
              <LocationLink span={item.span} tooltip={formatItemTooltip(item)}>
                {formatItem(item)}
              </LocationLink>
            ) : (
              <span className="ellipsis">{formatItem(item)}</span>
            )}
            {gained.includes(item) && <span className="tag gained">+ gained</span>}
            {item.details?.read_only_hint === true && <span className="tag">read-only</span>}
            {item.details?.destructive_hint === true && item.details.read_only_hint !== true && (
              <span className="tag">destructive</span>
            )}
            {item.unknown && <span className="tag">? unknown</span>}
            <span className="spacer" />
            {id === 'tools' && !item.unknown && (
              <ToolModeButton tool={item.name} onReturn={() => setEditedTool(item.name)} />
            )}
            {editable && (
              <IconButton
                icon="close"
                label={`Remove ${formatItem(item)}`}
                onClick={() =>
                  submitEditWithToast({
                    kind: 'removeItem',
                    path: agent.path,
                    field: id,
                    name: item.name,
                    index,
                  })
                }
              />
            )}
          </div>
          {editedTool === item.name && (
            <ReturnValueEditor tool={item.name} onClose={() => setEditedTool(undefined)} />
          )}
        </li>
      ))}
      {showMoreButton}
      {removedItems.map((item) => (
        <li key={`lost ${item.name}`} className="item">
          <del className="ellipsis muted">{formatItem(item)}</del>
          <span className="tag lost">− lost</span>
        </li>
      ))}
      {showMoreRemovedButton}
    </ul>
  );
}
