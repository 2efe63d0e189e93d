import type { Frame } from 'playwright-core';
import type { Workbench } from './workbench';

/** Page object for the trace webview. */
export class TracePage {
  constructor(readonly frame: Frame) {}

  static async find(editor: Workbench) {
    return new TracePage(await editor.waitForWebview('trace'));
  }

  /** The list is virtualized: only rows near the viewport exist. */
  getRow(kind: string, title: string | RegExp) {
    return this.frame.locator(`.row[data-kind="${kind}"]`, {
      has: this.frame.locator('.title', { hasText: title }),
    });
  }

  getButton(name: string | RegExp) {
    return this.frame.getByRole('button', { name, exact: true });
  }

  waitForStatus(status: string) {
    return this.frame.locator(`.trace[data-standing="${status}"]`).waitFor({ timeout: 90_000 });
  }

  getText(selector: string) {
    return this.frame.locator(selector).first().innerText();
  }

  getRowTitles() {
    return this.frame.locator('.row:not(.context) .title').allInnerTexts();
  }

  search(text: string) {
    return this.frame.getByLabel('Search the run').fill(text);
  }

  /** Expands the details section named `title`, and returns it. */
  async expandSection(title: string) {
    const section = this.frame.locator(`.section[data-section="${title}"]`);
    if ((await section.locator('.section-title').getAttribute('aria-expanded')) === 'false') {
      await section.locator('.section-title').click();
    }
    await section.locator('.block, .settings').first().waitFor();
    return section;
  }

  /** Selects a row, and waits for its details. */
  async selectRow(kind: string, title: string, index = 0) {
    await this.getRow(kind, title).nth(index).locator('.title').click();
    await this.frame.locator(`.details .heading:has(.kind-${kind}) h2`, { hasText: title }).waitFor();
  }

  async getNotices() {
    const expandButton = this.frame.locator('.remarks [aria-expanded="false"]');
    if (await expandButton.isVisible()) await expandButton.click();
    return this.frame.locator('.remark').allInnerTexts();
  }
}
