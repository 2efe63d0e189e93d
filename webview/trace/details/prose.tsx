import Markdown, { type Components } from 'react-markdown';
import gfmPlugin from 'remark-gfm';
import './prose.css';

const PLUGINS = [gfmPlugin];
/** Detects deeply nested Markdown, for which the parse time is quadratic in the depth. */
const DEEP_NESTING_PATTERN = /(?:[>*+-] ?){60}[^-*]|[[*_]{200}/;

/** Images are not loaded: the request would reveal that the run was viewed, and its URL could leak data. */
const COMPONENTS: Components = {
  img: ({ alt, src }) => <span className="muted">[image: {[alt, src].filter(Boolean).join(', ')}]</span>,
  a: ({ href = '', children }) =>
    /^https?:\/\//i.test(href) ? (
      <a href={href} title={href}>
        {children}
      </a>
    ) : (
      children
    ),
};

/** Renders Markdown from a model or a tool. Embedded HTML is shown as text. */
export function MarkdownText({ text }: { text: string }) {
  if (DEEP_NESTING_PATTERN.test(text)) return <div className="plain">{text}</div>;
  return (
    <div className="prose">
      <Markdown remarkPlugins={PLUGINS} components={COMPONENTS}>
        {text}
      </Markdown>
    </div>
  );
}
