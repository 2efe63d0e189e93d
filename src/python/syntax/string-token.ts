/** Regular expression source for one string literal without its prefix. It never backtracks. */
export const STRING_TOKEN = ['"""', "'''", '"', "'"]
  .map((quote) => {
    const ordinaryCharacters = `[^${quote[0]}\\\\${quote.length === 1 ? '\\n' : ''}]*`;
    const loneQuote = quote.length === 1 ? '' : `|(?!${quote})${quote[0]}`;
    return `${quote}${ordinaryCharacters}(?:(?:\\\\\\r?[^]${loneQuote})${ordinaryCharacters})*${quote}`;
  })
  .join('|');
