// Line drawings on a grid of 16.

const PATHS = {
  back: "M10 3 5 8l5 5",
  forward: "m6 3 5 5-5 5",
  up: "m3 10 5-5 5 5",
  down: "m3 6 5 5 5-5",
  end: "M8 2v9M4 7.5 8 11l4-3.5M3 14h10",
  copy: "M6 6h7v7.5H6zM3 10V2.5h7",
  link: "m6.5 9.5 3-3M7 4.5l1-1a3.1 3.1 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.1 3.1 0 0 1 3.5 8l1-1",
  check: "m3 8.5 3.5 3.5L13 4.5",
  cross: "m4 4 8 8M12 4l-8 8",
  branch: "M4 2v5a3 3 0 0 0 3 3h6M10 7l3 3-3 3",
};

const SVG = "http://www.w3.org/2000/svg";

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
