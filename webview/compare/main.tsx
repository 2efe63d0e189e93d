import { renderPage } from '../ui/mount';
import './compare.css';
import { RunsPage } from './runs-page';
import { compareHost, useCompareView } from './store';
import { TriesPage } from './tries-page';

function CompareApp() {
  const { view } = useCompareView();
  if (!view) return null;
  return view.kind === 'runs' ? <RunsPage view={view} /> : <TriesPage view={view} />;
}

renderPage(<CompareApp />);
compareHost.notify('ready', {});
