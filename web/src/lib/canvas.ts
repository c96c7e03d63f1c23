export type Pen = CanvasRenderingContext2D;

const FONT_FAMILY = '"Inter Variable", system-ui, sans-serif';

export function font(size: number, weight = 500): string {
  return `${weight} ${size}px ${FONT_FAMILY}`;
}

/** How much larger than on a laptop the style sheet makes the text on this screen. */
export function uiScale(): number {
  return Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / 14;
}

/** Sizes a canvas for the screen's density and returns its pen, cleared, working in CSS pixels. */
export function freshPen(canvas: HTMLCanvasElement, width: number, height: number): Pen {
  const ratio = devicePixelRatio;
  const [w, h] = [Math.max(1, Math.round(width * ratio)), Math.max(1, Math.round(height * ratio))];
  if (canvas.width !== w || canvas.height !== h) [canvas.width, canvas.height] = [w, h];
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser has no 2D canvas");
  pen.reset();
  pen.scale(ratio, ratio);
  return pen;
}

/** Text with a dark edge, legible on any map. */
export function haloText(pen: Pen, text: string, x: number, y: number, color: string): void {
  pen.lineJoin = "round";
  pen.lineWidth = 3.5;
  pen.strokeStyle = "rgba(9, 13, 19, 0.9)";
  pen.strokeText(text, x, y);
  pen.fillStyle = color;
  pen.fillText(text, x, y);
}
