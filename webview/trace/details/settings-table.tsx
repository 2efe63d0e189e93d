import { useState } from 'react';
import type { SettingViewModel } from '../../../src/trace/view/trace-details';
import { Button } from '../../ui/button';
import { Icon } from '../../ui/icon';

const SORT_ORDER = { differs: 0, filled: 1, same: 2 };

const insertWordBreaks = (name: string) =>
  name.split(/(?<=[._])/).flatMap((segment) => [segment, <wbr key={segment} />]);

function formatSettingNote({ verdict, declared, note }: SettingViewModel) {
  if (verdict === 'differs') return `The source shows ${declared}; ${note}.`;
  return verdict === 'filled' ? `The source shows ${declared}.` : note;
}

/** Shows the settings that the SDK resolved at run time. Those that differ from the source come first. */
export function SettingsTable({ settings }: { settings: SettingViewModel[] }) {
  const [showDefaults, setShowDefaults] = useState(false);
  const visibleSettings = settings
    .filter((setting) => showDefaults || !setting.isDefault)
    .sort((a, b) => SORT_ORDER[a.verdict ?? 'same'] - SORT_ORDER[b.verdict ?? 'same']);
  return (
    <div className="settings">
      <table>
        <tbody>
          {visibleSettings.map((setting) => (
            <tr key={setting.field} data-field={setting.field} data-verdict={setting.verdict}>
              <th scope="row">{insertWordBreaks(setting.field)}</th>
              <td>
                {setting.verdict === 'differs' && <Icon name="warning" label="Differs from the source" />}
                {setting.verdict === 'filled' && <Icon name="eye" label="Known only from the run" />}
                {setting.real}
                {!setting.isDefault && <div className="note muted">{formatSettingNote(setting)}</div>}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {visibleSettings.length < settings.length && (
        <Button variant="link" onClick={() => setShowDefaults(true)}>
          Show {settings.length - visibleSettings.length} left at their defaults
        </Button>
      )}
    </div>
  );
}
