/**
 * Converts the README for the extension's details page. Removes the installation steps, and the images and
 * relative links, which VS Code cannot load from a VSIX.
 */
export function buildExtensionPage(readme) {
  const [preamble, ...sections] = readme.replaceAll('\r\n', '\n').split(/^(?=## )/m);
  const introduction = preamble.slice(0, preamble.indexOf('!['));
  return [introduction, ...sections]
    .join('')
    .replace(/^!\[.*\n\n/gm, '')
    .replace(/\[([^\]]+)\]\((?!https:)[^)]+\)/g, '$1');
}

/** The manual's pages, in the order of the README's table. */
export const listManualPages = (readme) => readme.split('## Manual')[1].match(/docs\/[\w-]+\.md/g);
