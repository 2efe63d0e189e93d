import { renderPage } from '../ui/mount';
import './trace.css';
import { traceHost } from './store';
import { TraceApp } from './trace-app';

renderPage(<TraceApp />);
traceHost.notify('ready', {});
