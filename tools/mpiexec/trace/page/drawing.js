// Draws the timeline. The work depends on the pixels in view, hardly on the length of the run.
"use strict";
/* global firstWhere, nameSpot, FAILED, UNFINISHED, MESSAGE, STEP, GET */
/* exported drawTimeline, epochBox, arrowLine, colour, AXIS_HEIGHT */

const AXIS_HEIGHT = 22;
const FONT = "11px system-ui, sans-serif";
const PIXELS_PER_CALL = 4; // with fewer, a lane shows shares of time in place of calls
const MOST_SINGLE_CALLS = 12000, MOST_ARROWS = 1200;

const colour = {};
for (const name of ["computing", "communicating", "waiting", "collective", "epoch", "trouble", "ink",
                    "faint", "rule"])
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

function drawAxis(pen, view) {
    const rough = (view.to - view.from) / view.width * 110, power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
    const unit = Math.min(Math.max(Math.floor(Math.log10(view.to) / 3), 0), 3);
    const decimals = Math.max(3 * unit - Math.floor(Math.log10(step)), 0);
    for (let time = Math.ceil(view.from / step) * step; time <= view.to; time += step) {
        fill(pen, colour.rule, Math.round(view.x(time)), 4, 1, view.height);
        const text = `${(time / 1000 ** unit).toFixed(decimals)} ${["ns", "µs", "ms", "s"][unit]}`;
        label(pen, colour.faint, [text], view.x(time), view.left + view.width, 10);
    }
}

function callBox(view, calls, call) {
    const left = view.clampedX(calls.start[call]);
    return [left, view.barTop(calls.lane[call]),
            Math.max(view.clampedX(calls.end[call]) - left, 1), view.barHeight];
}

// A call's waiting is drawn first. That is where most of it is.
function drawCall(pen, view, {calls, spots}, call) {
    const [left, top, width, height] = callBox(view, calls, call), spot = spots[calls.spot[call]];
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
             view.clampedX(Math.min(lane.ended, run.logEnd)) - left, view.barHeight);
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
    pen.beginPath();
    pen.moveTo(x1, y1);
    for (const turn of [-0.4, 0.4])
        pen.lineTo(x1 - head * Math.cos(angle + turn), y1 - head * Math.sin(angle + turn));
    pen.fill();
}

// Null if there are too many to tell apart.
function arrowsInView(view, {arrows, calls}, firstLane, lastLane) {
    const found = [], most = Math.min(MOST_ARROWS, view.width * (lastLane - firstLane + 1) / 16);
    for (let arrow = 0; arrow < arrows.count; arrow++) {
        if (arrows.end[arrow] < view.from || arrows.start[arrow] > view.to)
            continue;
        const from = calls.lane[arrows.from[arrow]], to = arrows.toLane[arrow];
        if (Math.max(from, to) >= firstLane && Math.min(from, to) <= lastLane && found.push(arrow) > most)
            return null;
    }
    return found;
}

// Says how a lane ended, unless it finished MPI.
function drawFate(pen, view, run, lane) {
    const stuck = lane.stuckAt >= 0 && nameSpot(run.spots[lane.stuckAt]);
    const end = Math.min(lane.ended, run.logEnd), y = view.barMiddle(lane.index);
    if (!(lane.fate || stuck) || end < view.from || end > view.to || !(lane.fate || view.barHeight >= 13))
        return;
    // The words must not hide what came before.
    const since = lane.ended > run.logEnd ? end : run.calls.start[lane.limit - 1];
    const fits = words => pen.measureText(words).width + 12 < view.x(end) - view.x(since);
    const text = lane.fate ? `\u2715 ${lane.fate}${stuck ? ` in ${stuck}` : ""}` :
        [`stuck in ${stuck}`, `stuck in ${run.spots[lane.stuckAt].name}`].find(fits) ||
        (lane.ended > run.logEnd ? "stuck later" : "stuck");
    const width = pen.measureText(text).width + 10;
    const left = Math.min(view.x(end), view.left + view.width - width);
    fill(pen, colour.trouble, left, y - 8, width, 16);
    label(pen, "#fff", [text], left + 2, left + width + 2, y + 1);
}

function drawNames(pen, view, lanes) {
    const every = 2 ** Math.max(Math.ceil(Math.log2(12 / view.laneHeight)), 0);
    for (const lane of lanes.filter(each => each.index % every === 0))
        label(pen, lane.thread ? colour.faint : colour.ink, [lane.name], -3, view.left + 3,
              Math.max(view.barMiddle(lane.index), AXIS_HEIGHT + 5));
}

function drawSelection(pen, view, run, {calls, arrows}) {
    arrows.forEach(arrow => drawArrow(pen, view, run, arrow, 2));
    pen.setLineDash([]);
    pen.strokeStyle = colour.ink;
    calls.forEach((call, i) => {
        pen.lineWidth = i ? 1 : 2.5;
        if (run.calls.end[call] >= view.from && run.calls.start[call] <= view.to)
            pen.strokeRect(...callBox(view, run.calls, call));
    });
}

function clipped(pen, view, left, draw) {
    pen.save();
    pen.beginPath();
    pen.rect(left, AXIS_HEIGHT, view.left + view.width, view.height);
    pen.clip();
    draw();
    pen.restore();
}

// Returns the arrows that it drew, and what it had to leave out.
function drawTimeline(pen, view, run, selection, showArrows) {
    const firstLane = Math.floor(view.top);
    const lastLane = Math.min(Math.floor(view.laneAt(view.height)), run.lanes.length - 1);
    const lanes = run.lanes.slice(firstLane, lastLane + 1);
    const arrows = showArrows ? arrowsInView(view, run, firstLane, lastLane) : [];
    let hasShares;
    Object.assign(pen, {font: FONT, textBaseline: "middle", imageSmoothingEnabled: false});
    Object.assign(view, {stripes: view.stripes || stripes(pen),
                         spare: view.spare || document.createElement("canvas"),
                         epochGap: lanes.length / 32});
    fill(pen, "#fff", 0, 0, view.left + view.width, view.height);
    drawAxis(pen, view);
    clipped(pen, view, 0, () => drawNames(pen, view, lanes));
    clipped(pen, view, view.left, () => {
        hasShares = drawLanes(pen, view, run, lanes);
        if (view.epochHeight)
            lanes.forEach(lane => drawEpochs(pen, view, lane));
        (arrows || []).forEach(arrow => drawArrow(pen, view, run, arrow, arrows.length > 200 ? 0.5 : 1));
        drawSelection(pen, view, run, selection);
        lanes.forEach(lane => drawFate(pen, view, run, lane));
    });
    return {arrows: arrows || [], hasShares, lacksArrows: !arrows};
}
