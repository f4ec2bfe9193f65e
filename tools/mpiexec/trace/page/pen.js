// The page's colours, and the strokes that all drawing is made of.
"use strict";
/* exported colour, fill, label, stripes */

const colour = {};
for (const name of ["computing", "communicating", "waiting", "collective", "epoch", "trouble", "ink",
                    "faint", "rule", "path"])
    colour[name] = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function fill(pen, style, x, y, width, height) {
    pen.fillStyle = style;
    pen.fillRect(x, y, width, height);
}

// Writes the first of the texts that fits.
function label(pen, style, texts, left, right, y) {
    const text = right - left > 24 && texts.find(each => pen.measureText(each).width < right - left - 6);
    if (text) {
        pen.fillStyle = style;
        pen.fillText(text, left + 3, y);
    }
}

function stripes(pen) {
    const tile = Object.assign(document.createElement("canvas"), {width: 6, height: 6});
    const brush = tile.getContext("2d");
    fill(brush, "#fbd9c4", 0, 0, 6, 6);
    for (let x = 0; x < 6; x++)
        fill(brush, colour.trouble, x, 5 - x, 1, 1);
    return pen.createPattern(tile, "repeat");
}
