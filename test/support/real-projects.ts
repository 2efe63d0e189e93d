import { readFileSync } from 'node:fs';

const [, ...sections] = readFileSync('test/fixtures/python/projects.txt', 'utf8')
  .replaceAll('\r', '')
  .split(/^=== /m);

function addSdkImport(text: string) {
  return /\bagents\.[A-Zc]/.test(text)
    ? text.replace(/^(from __future__.*\n)?/, '$1from mistralai import agents\n')
    : text;
}

export const realProjects = sections.map((section) => {
  const [title, ...parts] = section.trimEnd().split(/\n--- (.+)/);
  const names = parts.filter((_, index) => index % 2 === 0);
  const texts = names.map((name, index) => [name, addSdkImport(`${parts[index * 2 + 1].slice(1)}\n`)]);
  return { title, files: Object.fromEntries(texts) as Record<string, string> };
});
