// Draws the critical path: a line along the lanes that the run had to wait for.
"use strict";
/* global firstWhere, colour, fill */
/* exported drawPath */

// Where the path changes lanes often within one column of pixels, a wash covers the lanes it visits.
function washColumn(pen, view, path, first, limit) {
    let low = path.lane[first], high = low;
    for (let piece = first; piece < limit; piece++) {
        low = Math.min(low, path.lane[piece]);
        high = Math.max(high, path.lane[piece]);
    }
    fill(pen, `${colour.path}90`, Math.floor(view.x(path.from[first])), view.barMiddle(low) - 1.5, 1,
         view.barMiddle(high) - view.barMiddle(low) + 3);
}

function drawPath(pen, view, path) {
    // One more piece on each side gives the lines that enter and leave the view.
    const first = Math.max(firstWhere(0, path.count, piece => path.to[piece] >= view.from) - 1, 0);
    const limit = Math.min(firstWhere(0, path.count, piece => path.from[piece] > view.to) + 1, path.count);
    const line = new Path2D();
    let corners = 0;
    for (let piece = first; piece < limit; piece++) {
        const columnEnd = view.timeAt(Math.floor(view.x(path.from[piece])) + 1);
        const next = firstWhere(piece, limit, each => path.to[each] > columnEnd);
        if (next - piece > 2) {
            washColumn(pen, view, path, piece, next);
            piece = next - 1;
            line.moveTo(view.x(path.to[piece]), view.barMiddle(path.lane[piece]));
        } else {
            for (const time of [path.from[piece], path.to[piece]])
                line.lineTo(view.x(time), view.barMiddle(path.lane[piece]));
            corners++;
        }
    }
    // A white edge sets the line off from the calls, unless it would hide them.
    const strokes = corners < view.width / 8 ? [["#fff", 5], [colour.path, 3]] : [[colour.path, 1]];
    for (const [strokeStyle, lineWidth] of strokes)
        Object.assign(pen, {strokeStyle, lineWidth, lineJoin: "bevel"}).stroke(line);
}
