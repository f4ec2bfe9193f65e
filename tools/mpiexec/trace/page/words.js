// Amounts and lists in words, and elements that hold text. Nothing on this page parses markup.
"use strict";
/* exported byId, element, faint, link, folded, duration, moment, size, percent, counted, nameCall,
   nameSpot, clamp, firstWhere */

const byId = id => document.getElementById(id);

function element(tag, ...children) {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
}

const faint = text => Object.assign(element("p", text), {className: "faint"});
const link = (text, onclick) => Object.assign(element("button", text), {className: "link", onclick});
const folded = (title, ...children) => element("details", element("summary", title), ...children);

function withUnit(amount, units) {
    let unit = 0;
    for (; amount >= 999.5 && unit + 1 < units.length; unit++)
        amount /= 1000;
    return `${Number(amount.toPrecision(3))}\u00a0${units[unit]}`;
}

const TIME_UNITS = ["ns", "µs", "ms", "s"];
const duration = ns => withUnit(ns, TIME_UNITS);
const size = bytes => withUnit(bytes, ["B", "kB", "MB", "GB", "TB"]);
const percent = (part, whole) => `${Math.round(100 * part / (whole || 1))}%`;
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const nameCall = spot => spot.method ? `${spot.method} (${spot.name})` : spot.name;
const nameSpot = spot => spot.place ? `${nameCall(spot)} at ${spot.place}` : spot.name;

// A point in time. It needs more digits than a duration, to differ from one that is `step` away.
function moment(ns, step = 1, magnitude = ns) {
    const unit = clamp(Math.floor(Math.log10(magnitude) / 3), 0, 3);
    const decimals = Math.max(3 * unit - Math.floor(Math.log10(step)), 0);
    return `${(ns / 1000 ** unit).toFixed(decimals)}\u00a0${TIME_UNITS[unit]}`;
}

const clamp = (value, least, most) => Math.max(Math.min(value, most), least);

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
