// Draws the critical path: a line along the lanes that the run had to wait for.
"use strict";
/* global firstWhere, colour, fill */
/* exported drawPath */

// The path in view, as boxes [left, top, right, bottom]. A piece is a flat one. Pieces that crowd into
// one column of pixels become an upright one over their lanes, so boxes never far outnumber columns.
function boxesOfPath(view, path) {
    // One more piece on each side gives the lines that enter and leave the view.
    const first = Math.max(firstWhere(0, path.count, piece => path.to[piece] >= view.from) - 1, 0);
    const limit = Math.min(firstWhere(0, path.count, piece => path.from[piece] > view.to) + 1, path.count);
    const boxes = [];
    for (let piece = first; piece < limit;) {
        const left = view.x(path.from[piece]), columnEnd = view.timeAt(Math.floor(left) + 1);
        let low = path.lane[piece], high = low;
        for (piece++; piece < limit && path.to[piece] <= columnEnd; piece++) {
            low = Math.min(low, path.lane[piece]);
            high = Math.max(high, path.lane[piece]);
        }
        boxes.push([left, view.barMiddle(low), view.x(path.to[piece - 1]), view.barMiddle(high)]);
    }
    return boxes;
}

// A line this dense would hide the calls, so it becomes a wash that they show through.
function washPath(pen, boxes) {
    boxes.forEach(([left, top, right, bottom], i) => {
        const [, lastTop, , lastBottom] = boxes[Math.max(i - 1, 0)];
        const from = Math.min(top, lastBottom), to = Math.max(bottom, lastTop);
        fill(pen, `${colour.path}70`, Math.floor(left), from, 1, to - from);
        fill(pen, colour.path, left, top - 1.5, right - left, 3);
    });
}

function strokePath(pen, boxes) {
    pen.beginPath();
    for (const [left, top, right, bottom] of boxes) {
        pen.lineTo(left, top);
        pen.lineTo(right, bottom);
    }
    // A white edge sets the line off from the calls.
    for (const [strokeStyle, lineWidth] of [["#fff", 5], [colour.path, 3]])
        Object.assign(pen, {strokeStyle, lineWidth, lineJoin: "bevel"}).stroke();
}

function drawPath(pen, view, path) {
    const boxes = boxesOfPath(view, path);
    if (boxes.length > view.width / 4)
        washPath(pen, boxes);
    else
        strokePath(pen, boxes);
}
