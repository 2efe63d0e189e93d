import '@vscode/codicons/dist/codicon.css';
import './base.css';
import { Component, type ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { Button } from './button';

/** Shows rendering errors, which would otherwise leave a blank page. */
class ErrorBoundary extends Component<{ children: ReactNode }, { errorMessage?: string }> {
  override state: { errorMessage?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { errorMessage: String(error) };
  }

  override render() {
    if (this.state.errorMessage === undefined) return this.props.children;
    return (
      <div className="empty" role="alert">
        <p>Agent Tree could not draw this view. {this.state.errorMessage}</p>
        <Button onClick={() => this.setState({ errorMessage: undefined })}>Try Again</Button>
      </div>
    );
  }
}

export function renderPage(page: ReactNode): void {
  const root = document.getElementById('root');
  if (root) createRoot(root).render(<ErrorBoundary>{page}</ErrorBoundary>);
}
