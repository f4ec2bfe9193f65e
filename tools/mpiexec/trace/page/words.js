// Amounts and lists in words, and elements that hold text. Nothing on this page parses markup.
"use strict";
/* exported byId, element, duration, size, percent, counted, nameLanes, nameCall, nameSpot, firstWhere */

const byId = id => document.getElementById(id);

function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
}

function withUnit(amount, units) {
    let unit = 0;
    for (; amount >= 999.5 && unit + 1 < units.length; unit++)
        amount /= 1000;
    return `${Number(amount.toPrecision(3))}\u00a0${units[unit]}`;
}

const duration = ns => withUnit(ns, ["ns", "µs", "ms", "s"]);
const size = bytes => withUnit(bytes, ["B", "kB", "MB", "GB", "TB"]);
const percent = (part, whole) => `${Math.round(100 * part / (whole || 1))}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const nameCall = spot => spot.method ? `${spot.method} (${spot.name})` : spot.name;
const nameSpot = spot => spot.place ? `${nameCall(spot)} at ${spot.place}` : spot.name;

// "rank 3", "ranks 0-5, 9", or "40 ranks".
function nameLanes(lanes) {
    if (lanes.length === 1)
        return lanes[0].name;
    const ranks = [...new Set(lanes.map(lane => lane.process))].sort((a, b) => a - b);
    const runs = [];
    for (const rank of ranks) {
        if (runs.length && runs[runs.length - 1][1] === rank - 1)
            runs[runs.length - 1][1] = rank;
        else
            runs.push([rank, rank]);
    }
    if (runs.length > 4 || lanes.some(lane => lane.world))
        return counted(ranks.length, "rank");
    const list = runs.map(([first, last]) =>
        first === last ? first : `${first}${last > first + 1 ? "\u2013" : ", "}${last}`);
    return `${ranks.length === 1 ? "threads of rank" : "ranks"} ${list.join(", ")}`;
}

// A binary search: the first index from `low` on that passes the test, or else `high`.
function firstWhere(low, high, test) {
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (test(middle))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
