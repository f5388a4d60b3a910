// A figure with its last minutes as a line.
import uPlot from './lib/uplot/uPlot.esm.js';
import { html, useEffect, useRef } from './view.js';

export const SPAN_SECONDS = 300;
const MIN_SPAN_SECONDS = 30;
const HEIGHT = 132;

const clock = (seconds) => new Date(seconds * 1000).toLocaleTimeString(undefined, { hourCycle: 'h23' });

function options(holder, format, floor) {
  // The canvas knows nothing of style sheets, so the holder lends it the theme's colours.
  const colour = (property) => () => getComputedStyle(holder)[property];
  const axis = { stroke: colour('outlineColor'), font: '11px Inter, system-ui, sans-serif', ticks: { show: false } };
  return {
    width: holder.clientWidth,
    height: HEIGHT,
    padding: [8, 4, 0, 0],
    legend: { show: false },
    cursor: { show: false },
    scales: {
      x: { range: (_, first, last) => [Math.min(first, last - MIN_SPAN_SECONDS), last] },
      y: { range: (_, __, max) => [0, Math.max(floor, max * 1.15)] },
    },
    axes: [
      { ...axis, size: 24, space: 100, grid: { show: false }, values: (_, times) => times.map(clock) },
      { ...axis, size: 54, space: 36, grid: { stroke: colour('borderTopColor'), width: 1 }, values: (_, all) => all.map(format) },
    ],
    series: [{}, { stroke: colour('color'), fill: colour('caretColor'), width: 2, points: { show: false } }],
  };
}

/** `floor` is the least that the scale shows, so that noise looks like noise. */
export function Chart({ title, note, times, values, format, floor }) {
  const holder = useRef();
  const plot = useRef();
  useEffect(() => {
    const element = holder.current;
    plot.current = new uPlot(options(element, format, floor), [times, values], element);
    const observer = new ResizeObserver(() => plot.current.setSize({ width: element.clientWidth, height: HEIGHT }));
    observer.observe(element);
    return () => {
      observer.disconnect();
      plot.current.destroy();
    };
  }, []);
  useEffect(() => plot.current.setData([times, values]));
  return html`
    <section class="card figure" aria-label=${title}>
      <h2>${title}</h2>
      <p><strong>${format(values.at(-1))}</strong> <span class="muted">${note}</span></p>
      <div class="plot" ref=${holder} aria-hidden="true"></div>
    </section>
  `;
}
