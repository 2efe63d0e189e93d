import { create } from 'zustand';
import { type CompareView, compareHostProtocol, comparePageProtocol } from '../../src/protocol/compare';
import { connectToHost } from '../ui/host';

export const useCompareView = create<{ view?: CompareView }>(() => ({}));

export const compareHost = connectToHost({
  localProtocol: comparePageProtocol,
  remoteProtocol: compareHostProtocol,
  handlers: { draw: (view) => useCompareView.setState({ view }) },
});
