// The table of time by call site. A row leads to its longest call.
"use strict";
/* global byId, element, duration, size, nameCall, clamp, colour, onKeys */
/* exported showSites */

const MOST_SITES = 200;

function longestCall({calls}, spot) {
    const length = call => calls.end[call] - calls.start[call];
    let longest = -1;
    for (let call = 0; call < calls.count; call++)
        if (calls.spot[call] === spot.index && (longest < 0 || length(call) > length(longest)))
            longest = call;
    return longest;
}

// The table is one stop for Tab, however long it is. The arrow keys move within it.
function linkRows(rows, choose) {
    let current = 0;
    const moveTo = index => rows[clamp(index, 0, rows.length - 1)].focus();
    rows.forEach((row, index) => {
        row.tabIndex = index ? -1 : 0;
        row.onclick = () => choose(index);
        row.onfocus = () => {
            rows[current].tabIndex = -1;
            rows[current = index].tabIndex = 0;
        };
        onKeys(row, {"ArrowUp": () => moveTo(index - 1), "ArrowDown": () => moveTo(index + 1),
                     "PageUp": () => moveTo(index - 10), "PageDown": () => moveTo(index + 10),
                     "Home": () => moveTo(0), "End": () => moveTo(rows.length),
                     "Enter": row.onclick, " ": row.onclick});
    });
}

function showSites(run, timeline) {
    const spots = [...run.spots].sort((a, b) => b.time - a.time).slice(0, MOST_SITES);
    const part = (time, style) => {
        const made = element("span");
        Object.assign(made.style, {width: `${100 * time / spots[0].time}%`, background: style});
        return made;
    };
    const rows = spots.map(spot => {
        const bar = element("div", part(spot.waiting, colour.waiting),
                            part(spot.time - spot.waiting, colour.communicating));
        const cells = [nameCall(spot), spot.place, spot.calls.toLocaleString("en"),
                       spot.sent ? size(spot.sent) : "", spot.received ? size(spot.received) : "",
                       duration(spot.time), spot.waiting ? duration(spot.waiting) : "",
                       Object.assign(bar, {className: "bar"})];
        return element("tr", ...cells.map(cell => element("td", cell)));
    });
    linkRows([...rows], index => {
        const call = longestCall(run, spots[index]);
        if (call >= 0)
            timeline.reveal(call);
    });
    if (run.spots.length > spots.length)
        rows.push(element("tr", element("td", `and ${run.spots.length - spots.length} more`)));
    byId("sites").tBodies[0].replaceChildren(...rows);
}
