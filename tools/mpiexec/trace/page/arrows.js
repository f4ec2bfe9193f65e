// Draws the arrows: messages, and accesses to windows.
"use strict";
/* global colour, MESSAGE, STEP, GET, SHORTEST_SPAN */
/* exported drawArrow, drawArrows, arrowLine */

const MOST_ARROWS = 1200;

// From where the data was to where it went.
function arrowLine(view, {arrows, calls}, arrow) {
    const own = view.barMiddle(calls.lane[arrows.from[arrow]]), other = view.barMiddle(arrows.toLane[arrow]);
    const [from, to] = arrows.kind[arrow] === GET ? [other, own] : [own, other];
    return [view.x(arrows.start[arrow]), from, view.x(arrows.end[arrow]), to];
}

function drawArrow(pen, view, run, arrow, width) {
    const kind = run.arrows.kind[arrow], isLost = kind <= STEP && run.arrows.to[arrow] < 0;
    const [x0, y0, x1, y1] = arrowLine(view, run, arrow), angle = Math.atan2(y1 - y0, x1 - x0);
    const head = Math.min(view.laneHeight / 2, 5) + 2 * width;
    pen.strokeStyle = pen.fillStyle = isLost ? colour.trouble : kind === STEP ? "#8a3a6880" :
        kind === MESSAGE ? colour.ink : "#00664a";
    pen.lineWidth = isLost ? 2 : width;
    pen.setLineDash(isLost ? [3, 3] : []);
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
    pen.stroke();
    pen.setLineDash([]);
    pen.beginPath();
    pen.moveTo(x1, y1);
    for (const turn of [-0.4, 0.4])
        pen.lineTo(x1 - head * Math.cos(angle + turn), y1 - head * Math.sin(angle + turn));
    pen.fill();
}

// Null if there are too many to tell apart.
function arrowsBetween(view, {arrows, calls}, lanes, start, end) {
    const found = [], most = Math.min(MOST_ARROWS, view.width * lanes.length / 16);
    const firstLane = Math.floor(view.top), lastLane = firstLane + lanes.length - 1;
    for (let arrow = 0; arrow < arrows.count; arrow++) {
        if (arrows.end[arrow] < start || arrows.start[arrow] > end)
            continue;
        const from = calls.lane[arrows.from[arrow]], to = arrows.toLane[arrow];
        if (Math.max(from, to) >= firstLane && Math.min(from, to) <= lastLane && found.push(arrow) > most)
            return null;
    }
    return found;
}

// Returns what it drew. Zooming in thins out arrows that follow each other, but not a `tangle` of
// arrows that are all on their way at once.
function drawArrows(pen, view, run, lanes) {
    const arrows = arrowsBetween(view, run, lanes, view.from, view.to), reach = SHORTEST_SPAN / 2;
    if (!arrows) {
        const isTangle = !arrowsBetween(view, run, lanes, view.middle - reach, view.middle + reach);
        return {arrows: [], needsZoom: !isTangle, isTangle};
    }
    arrows.forEach(arrow => drawArrow(pen, view, run, arrow, arrows.length > 200 ? 0.5 : 1));
    return {arrows};
}
