import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Frame, Page } from 'playwright-core';
import { vi } from 'vitest';
import { writeFiles } from '../../support/temp-directory';

const themes = {
  dark: ['Dark Modern', 'vs-dark'],
  light: ['Light Modern', 'vs'],
  contrast: ['Dark High Contrast', 'hc-black'],
  'contrast-light': ['Light High Contrast', 'hc-light'],
};

/** Page object for the VS Code window. */
export class Workbench {
  constructor(
    readonly page: Page,
    readonly directory: string,
    readonly profile: string,
    readonly close: () => Promise<void>,
  ) {}

  async waitUntilReady() {
    await this.page.locator('.monaco-workbench .statusbar-item').first().waitFor();
    await this.page.locator('.part.sidebar .pane-header').first().waitFor({ state: 'attached' });
  }

  get quickInput() {
    return this.page.locator('.quick-input-widget input').first();
  }

  getQuickPickRow(text: string | RegExp) {
    return this.page.locator('.quick-input-list .monaco-list-row', { hasText: text }).first();
  }

  /**
   * Commands and files are listed only after their provider has loaded, so this retries until `row` appears.
   */
  private async selectInQuickAccess(query: string, row: string) {
    await vi.waitFor(
      async () => {
        if (await this.quickInput.isVisible()) await this.quickInput.press('Escape');
        await this.page.keyboard.press('F1');
        await this.quickInput.fill(query, { timeout: 3000 });
        await this.getQuickPickRow(row).click({ timeout: 5000 });
      },
      { timeout: 60_000 },
    );
  }

  /** Runs a command by its title in the palette, such as `Agent Tree: Open Graph`. */
  runCommand(title: string) {
    return this.selectInQuickAccess(`>${title}`, title);
  }

  async openFile(name: string) {
    await this.selectInQuickAccess(join(this.directory, name), basename(name));
    await this.getTextEditor(name).locator('.view-line').first().waitFor();
  }

  /** The text editor that shows a file of the workspace. */
  getTextEditor(name: string) {
    return this.page.locator(`.editor-instance .monaco-editor[data-uri$="/${name}"]`).first();
  }

  /** Opens a file with the cursor at a line and column, which start at 1. */
  async goTo(name: string, line: number, column = 1) {
    await this.selectInQuickAccess(`${join(this.directory, name)}:${line}:${column}`, basename(name));
    await this.getTextEditor(name).and(this.page.locator('.focused')).waitFor();
  }

  /** Submits `text` in the open input box. */
  async submitInput(text: string) {
    await this.quickInput.fill(text);
    await this.quickInput.press('Enter');
  }

  async openAgentsView() {
    const tab = this.page.locator('.activitybar li:has(a[aria-label^="Agent Tree"])');
    if ((await tab.getAttribute('aria-selected')) !== 'true') await tab.click();
    return this.page.locator('.part.sidebar');
  }

  /**
   * Returns the frame of an Agent Tree webview. A hidden webview is unloaded, so call this again after
   * revealing it.
   */
  waitForWebview(page: 'graph' | 'trace' | 'compare'): Promise<Frame> {
    return vi.waitFor(
      async () => {
        for (const frame of this.page.frames()) {
          const rootElement = frame.locator(`body[data-page="${page}"] #root > *`).first();
          if (await rootElement.isVisible().catch(() => false)) return frame;
        }
        throw new Error(`The ${page} page is not showing.`);
      },
      { timeout: 60_000, interval: 100 },
    );
  }

  getNotification(text: string | RegExp) {
    return this.page.locator('.notification-list-item', { hasText: text }).first();
  }

  get dialog() {
    return this.page.locator('.monaco-dialog-box');
  }

  read(name: string) {
    return readFileSync(join(this.directory, name), 'utf8');
  }

  write(files: Record<string, string | Uint8Array>) {
    writeFiles(this.directory, files);
  }

  async setTheme(name: keyof typeof themes) {
    const [label, className] = themes[name];
    await this.runCommand('Preferences: Color Theme');
    await this.page.locator('.quick-input-widget input[placeholder*="Color Theme"]').fill(label);
    await this.getQuickPickRow(label).click();
    await this.page.locator(`.monaco-workbench.${className}`).waitFor();
  }

  /** Unlike the browser's reload, the command first stores the window's state. */
  async reload() {
    const loaded = this.page.waitForEvent('load', { timeout: 90_000 });
    await this.runCommand('Developer: Reload Window');
    await loaded;
    await this.waitUntilReady();
  }

  /** Writes `test-results/NAME.png`. */
  async screenshot(name: string) {
    await this.page.screenshot({ path: `test-results/${name}.png` });
  }
}
