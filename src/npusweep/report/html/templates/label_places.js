// Place the labels of a chart's points so that they don't overlap. All values are in pixels, and a box is
// given by its centre (x, y), width and height.
const MARKER_PX = 14;
const overlap = (first, second) =>
  2 * Math.abs(first.x - second.x) < first.width + second.width && 2 * Math.abs(first.y - second.y) < first.height + second.height;

function dotsBetween(from, to) {
  const count = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / 5);
  return Array.from({ length: count }, (_, at) => ({
    x: from.x + ((to.x - from.x) * at) / count, y: from.y + ((to.y - from.y) * at) / count, width: 1, height: 1,
  }));
}

// Return a box for each point's label, or null if there is no room for it. A point has its position and its
// label's size. Earlier points get the first choice of places.
function placeLabels(points, area) {
  const markers = points.map(({ x, y }) => ({ x, y, width: MARKER_PX, height: MARKER_PX }));
  const [boxes, leaders] = [[], []];
  return points.map((point) => {
    const { width, height } = point;
    const choices = [];
    for (let y = height / 2; y <= area.height - height / 2; y += 4) {
      for (const shift of [0, 1, -1, 2, -2, 3, -3]) {
        const x = Math.min(Math.max(point.x + shift * (width / 2 + MARKER_PX), width / 2), area.width - width / 2);
        // Don't put the label at the point's own height, where it would cover the point's error bar.
        if (Math.abs(y - point.y) > height / 2 + 3) choices.push({ x, y, width, height, away: Math.hypot((x - point.x) / 2, y - point.y) });
      }
    }
    const taken = [...markers, ...boxes];
    const free = choices.filter((box) => !taken.some((other) => overlap(box, other))).sort((first, second) => first.away - second.away);
    const crossesNothing = (box) =>
      !leaders.some((dot) => overlap(box, dot)) && !dotsBetween(point, box).some((dot) => boxes.some((other) => overlap(dot, other)));
    const box = free.slice(0, 150).find(crossesNothing) ?? free[0] ?? null;
    if (box) {
      boxes.push(box);
      leaders.push(...dotsBetween(point, box));
    }
    return box;
  });
}

