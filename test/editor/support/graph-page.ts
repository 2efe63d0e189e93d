import type { Frame } from 'playwright-core';
import type { Workbench } from './workbench';

/** Page object for the graph webview. */
export class GraphPage {
  constructor(readonly frame: Frame) {}

  static async open(editor: Workbench) {
    await editor.runCommand('Agent Tree: Open Graph');
    return GraphPage.find(editor);
  }

  static async find(editor: Workbench) {
    return new GraphPage(await editor.waitForWebview('graph'));
  }

  getCard(path: string) {
    return this.frame.locator(`.card[data-path="${path}"]`);
  }

  getField(id: string) {
    return this.frame.locator(`.inspector .field[data-field="${id}"]`);
  }

  getButton(name: string) {
    return this.frame.getByRole('button', { name, exact: true });
  }

  get canvas() {
    return this.frame.locator('.react-flow');
  }

  get dialog() {
    return this.frame.getByRole('dialog').last();
  }

  /** The paths of the cards in view, in reading order. */
  getCardPaths() {
    return this.frame
      .locator('.card[data-path]')
      .evaluateAll((cards) => cards.map((card) => card.dataset.path));
  }

  getSelectedPath() {
    return this.frame.locator('.selected[data-path]').getAttribute('data-path');
  }

  /** Clicks the card at `path`, after closing the inspector overlay that may have pushed it out of view. */
  async select(path: string) {
    if (await this.frame.locator('.narrow .inspector').isVisible())
      await this.getButton('Close Inspector').click();
    await this.getCard(path).locator('h3').click();
    await this.getCard(path).and(this.frame.locator('.selected')).waitFor();
  }

  async selectMenuItem(button: string, item: string) {
    await this.getButton(button).click();
    await this.frame.locator('.menu button', { hasText: item }).first().click();
  }

  async addSubagent(parent: string, name: string) {
    await this.select(parent);
    await this.getCard(parent).getByRole('button', { name: 'Add subagent' }).click();
    await this.dialog.getByLabel('Name').fill(name);
    await this.dialog.getByLabel('Description').fill(`Does the ${name} part.`);
    await this.dialog.getByLabel('Instructions').fill(`You are the ${name}.`);
    await this.getButton('Add').click();
    await this.getCard(parent ? `${parent}/${name}` : name).waitFor();
  }
}
