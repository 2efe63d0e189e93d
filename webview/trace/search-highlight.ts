import { escapeRegExp } from 'es-toolkit/string';
import { useEffect } from 'react';

const MAX_HIGHLIGHTS = 1000;

function findMatchRanges(pattern: RegExp) {
  const ranges: Range[] = [];
  for (const container of document.querySelectorAll('[data-searchable]')) {
    const walker = document.createTreeWalker(container, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      for (const match of node.textContent?.matchAll(pattern) ?? []) {
        const range = new Range();
        range.setStart(node, match.index);
        range.setEnd(node, match.index + match[0].length);
        if (ranges.push(range) === MAX_HIGHLIGHTS) return ranges;
      }
    }
  }
  return ranges;
}

/** Highlights `text` in all searchable elements, including Markdown, without modifying the DOM. */
export function useSearchHighlight(text: string) {
  useEffect(() => {
    if (!text) return;
    const pattern = new RegExp(escapeRegExp(text), 'gi');
    const updateHighlights = () => CSS.highlights.set('found', new Highlight(...findMatchRanges(pattern)));
    const observer = new MutationObserver(updateHighlights);
    observer.observe(document.body, { subtree: true, childList: true, characterData: true });
    updateHighlights();
    return () => {
      observer.disconnect();
      CSS.highlights.delete('found');
    };
  }, [text]);
}
