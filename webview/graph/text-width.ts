const canvasContext = document.createElement('canvas').getContext('2d');
const widthCache = new Map<string, number>();

/** Returns the width of `text` in pixels in the page's font. Uses a canvas, which forces no layout. */
export function measureTextWidth(text: string, fontSize: number): number {
  const key = `${fontSize} ${text}`;
  let width = widthCache.get(key);
  if (width === undefined && canvasContext) {
    canvasContext.font = `${fontSize}px ${getComputedStyle(document.body).fontFamily}`;
    width = canvasContext.measureText(text).width;
    widthCache.set(key, width);
  }
  return width ?? 0;
}
