/** Measures render times in the same way for Agent Tree and for the peers. */
import type { Frame, Locator, Page } from 'playwright-core';

export interface ExpectedElement {
  selector: string;
  /** A regular expression that the element's text must match. */
  text?: string;
  /** The selector of a list that is scrolled to its end on each poll. */
  scrolled?: string;
}

/**
 * Runs in the page. Sets `window.seenAt` at the end of the first frame that contains the expected element.
 */
function watchForElement({ selector, text, scrolled }: ExpectedElement) {
  const expectedPattern = text && new RegExp(text);
  window.seenAt = undefined;
  // An observer would be lost when a webview's first document is replaced.
  const timer = setInterval(() => {
    if (scrolled) document.querySelector(scrolled)?.scrollTo(0, 1e9);
    if (
      ![...document.querySelectorAll(selector)].some(
        (element) => !expectedPattern || expectedPattern.test(element.textContent),
      )
    )
      return;
    clearInterval(timer);
    requestAnimationFrame(() => setTimeout(() => Object.assign(window, { seenAt: Date.now() })));
  }, 4);
}

/** Returns the timestamp at which the watched `frame` rendered the expected element. */
export async function getRenderTimestamp(frame: Frame | Page): Promise<number> {
  return (await frame.waitForFunction(() => window.seenAt, undefined, { polling: 50 })).jsonValue();
}

/** Watches every frame that the page loads from now on. */
export const watchNewFrames = (page: Page, expected: ExpectedElement) =>
  page.addInitScript(watchForElement, expected);

/** Runs `action` and returns the timestamp at which `frame` rendered `expected`. */
export async function waitForRender(frame: Frame | Page, expected: ExpectedElement, action: () => unknown) {
  await frame.evaluate(watchForElement, expected);
  await action();
  return getRenderTimestamp(frame);
}

/** Measures the time from the start of `action` until `frame` renders `expected`, in ms. */
export async function measureRenderTime(
  frame: Frame | Page,
  expected: ExpectedElement,
  action: () => unknown,
) {
  let start = 0;
  const end = await waitForRender(frame, expected, () => {
    start = Date.now();
    return action();
  });
  return end - start;
}

/** Hovers over `target` and returns a function that clicks it, so that locating it is not timed. */
export async function prepareClick(target: Locator) {
  await target.hover();
  const { mouse } = target.page();
  return () => Promise.all([mouse.down(), mouse.up()]);
}
