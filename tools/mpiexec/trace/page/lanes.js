// Draws what is in the lanes: calls, or shares of time where they are too dense, and epochs.
"use strict";
/* global firstWhere, nameSpot, laneEnd, colour, fill, label, FAILED, UNFINISHED, AXIS_HEIGHT */
/* exported drawLanes, drawEpochs, epochBox */

const PIXELS_PER_CALL = 4; // with fewer, a lane shows shares of time in place of calls
const MOST_SINGLE_CALLS = 12000;

// A call's waiting is drawn first. That is where most of it is.
function drawCall(pen, view, {calls, spots}, call) {
    const [left, top, width, height] = view.box(calls.lane[call], calls.start[call], calls.end[call]);
    const spot = spots[calls.spot[call]];
    const isStuck = calls.marks[call] & UNFINISHED, length = calls.end[call] - calls.start[call];
    const waited = width <= 1 ? Number(calls.waiting[call] > length / 2) :
        view.clampedX(calls.start[call] + calls.waiting[call]) - left;
    fill(pen, calls.marks[call] & FAILED ? colour.trouble : colour.communicating, left, top, width, height);
    fill(pen, isStuck ? view.stripes : colour.waiting, left, top, waited, height);
    if (spot.isCollective && height >= 6)
        fill(pen, colour.collective, left, top, width, Math.min(height / 4, 4));
    if (width > 6)
        fill(pen, "#fff", left, top, 0.7, height);
    if (height < 13 || isStuck)
        return;
    const texts = [nameSpot(spot), spot.name, spot.name.slice(4)], middle = top + height / 2 + 1;
    if (waited > width / 2)
        label(pen, colour.ink, texts, left, left + waited, middle);
    else
        label(pen, "#fff", texts, left + waited, left + width, middle);
}

function pixelOf(style) {
    const [red, green, blue] = [1, 3, 5].map(at => parseInt(style.substr(at, 2), 16));
    return new Uint32Array(Uint8Array.of(red, green, blue, 255).buffer)[0];
}

// Each column is a stack of the shares of its time. Its offset keeps thin lanes true on average.
function drawShares(pixels, view, {calls}, lane, index) {
    const {outer, timeBefore, waitingBefore} = lane, step = (view.to - view.from) / view.width;
    const barTop = view.barTop(lane.index), waits = pixelOf(colour.waiting);
    const communicates = pixelOf(colour.communicating);
    const top = Math.max(barTop, AXIS_HEIGHT), bottom = Math.min(barTop + view.barHeight, view.height);
    let lastTime = 0, lastWaiting = 0;
    for (let x = -1; x < view.width; x++) {
        const edge = view.from + (x + 1) * step;
        while (index < outer.length && calls.end[outer[index]] <= edge)
            index++;
        const into = index < outer.length ? Math.max(edge - calls.start[outer[index]], 0) : 0;
        const time = timeBefore[index] + into;
        const waiting = waitingBefore[index] + (into && Math.min(into, calls.waiting[outer[index]]));
        const offset = view.barHeight > 8 ? 0.5 : (x * 0.618 + lane.index * 0.38) % 1;
        for (let y = top; x >= 0 && y < bottom; y++) {
            const level = (barTop + view.barHeight - y - offset) / view.barHeight * step;
            if (level < time - lastTime)
                pixels[y * view.width + x] = level < waiting - lastWaiting ? waits : communicates;
        }
        [lastTime, lastWaiting] = [time, waiting];
    }
}

function drawLanes(pen, view, run, lanes) {
    const {calls} = run;
    const mostCalls = Math.min(view.width / PIXELS_PER_CALL, MOST_SINGLE_CALLS / lanes.length);
    const image = pen.createImageData(view.width, view.height);
    const pixels = new Uint32Array(image.data.buffer);
    const troubles = []; // which go on top of the shares
    let hasShares = false;
    for (const lane of lanes) {
        const left = view.clampedX(lane.began), {outer} = lane;
        fill(pen, colour.computing, left, view.barTop(lane.index),
             view.clampedX(laneEnd(run, lane)) - left, view.barHeight);
        const first = firstWhere(0, outer.length, i => calls.end[outer[i]] >= view.from);
        const limit = firstWhere(lane.first, lane.limit, call => calls.start[call] > view.to);
        const from = first < outer.length ? outer[first] : limit;
        if (limit - from > mostCalls) {
            drawShares(pixels, view, run, lane, first);
            hasShares = true;
            if (calls.marks[limit - 1] & (UNFINISHED | FAILED))
                troubles.push(limit - 1);
            continue;
        }
        for (let call = from; call < limit; call++)
            if (calls.end[call] >= view.from)
                drawCall(pen, view, run, call);
    }
    if (hasShares) {
        Object.assign(view.spare, {width: view.width, height: view.height});
        view.spare.getContext("2d").putImageData(image, 0, 0);
        pen.drawImage(view.spare, view.left, 0);
    }
    troubles.forEach(call => drawCall(pen, view, run, call));
    return hasShares;
}

function epochBox(view, lane, epoch) {
    const left = view.clampedX(epoch.start), height = view.epochHeight / lane.rowsInView;
    return [left, view.barTop(lane.index) + view.barHeight + 1 + epoch.row * height,
            Math.max(view.clampedX(epoch.end) - left - 1, 1), Math.max(height - 1, 1)];
}

function drawEpochs(pen, view, lane) {
    const inView = lane.epochs.filter(epoch => epoch.start <= view.to && epoch.end >= view.from);
    const isWide = epoch => view.x(epoch.end) - view.x(epoch.start) > 2, drawnTo = [];
    lane.rowsInView = inView.reduce((rows, each) => isWide(each) ? Math.max(rows, each.row + 1) : rows, 1);
    for (const epoch of inView) {
        if (epoch.row >= lane.rowsInView || view.x(epoch.end) < drawnTo[epoch.row])
            continue;
        const [left, top, width, height] = epochBox(view, lane, epoch);
        drawnTo[epoch.row] = left + width + view.epochGap;
        fill(pen, epoch.isExclusive ? "#00664a" : colour.epoch, left, top, width, height);
        if (height >= 10)
            label(pen, "#fff", [epoch.name], left, left + width, top + height / 2 + 0.5);
    }
}
