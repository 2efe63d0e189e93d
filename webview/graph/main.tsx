import { renderPage } from '../ui/mount';
import './page.css';
import { registerPageShortcuts } from './chrome/keys';
import { GraphApp } from './page';
import { graphHost } from './state/host';
import { persistViewState } from './state/saved-view';
import { focusMainViewIfUnfocused, trackWindowSize } from './state/view-actions';

graphHost.notify('ready', undefined);
persistViewState();
trackWindowSize();
registerPageShortcuts();
window.addEventListener('focus', focusMainViewIfUnfocused);
renderPage(<GraphApp />);
