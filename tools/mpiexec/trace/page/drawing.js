// Draws the timeline, layer by layer. The work depends on the pixels in view, hardly on the length
// of the run.
"use strict";
/* global moment, nameSpot, clamp, laneEnd, colour, fill, label, stripes, drawLanes, drawEpochs, drawArrow,
   drawArrows, drawPath, AXIS_HEIGHT */
/* exported drawTimeline */

const FONT = "11px system-ui, sans-serif", BADGE_HEIGHT = 16;

function drawAxis(pen, view) {
    const rough = view.span / view.width * 110, power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
    for (let time = Math.ceil(view.from / step) * step; time <= view.to; time += step) {
        fill(pen, colour.rule, Math.round(view.x(time)), 4, 1, view.height);
        label(pen, colour.faint, [moment(time, step, view.to)], view.x(time), view.left + view.width, 10);
    }
}

// Thin lanes cannot all be named. The selected one comes first, then those that ended early.
function drawNames(pen, view, lanes, selected) {
    const every = 2 ** Math.max(Math.ceil(Math.log2(12 / view.laneHeight)), 0), taken = [];
    const wanted = [...lanes.filter(lane => lane.index === selected), ...lanes.filter(lane => lane.fate),
                    ...lanes.filter(lane => lane.index % every === 0)];
    for (const lane of wanted) {
        const y = clamp(view.barMiddle(lane.index), AXIS_HEIGHT + 5, view.height - 5);
        if (taken.some(other => Math.abs(other - y) < 10))
            continue;
        taken.push(y);
        if (lane.index === selected)
            fill(pen, "#ffe9b3", 0, y - 8, view.left - 2, 15);
        label(pen, lane.fate ? colour.trouble : lane.thread ? colour.faint : colour.ink,
              [lane.fate ? `\u2715 ${lane.name}` : lane.name], -3, view.left + 6, y);
    }
}

// The words for a lane that did not finish MPI, or nothing if they do not belong in this view.
function endWords(pen, view, run, lane) {
    const spot = run.spots[lane.stuckAt], end = laneEnd(run, lane);
    if (lane.fate)
        return end <= view.to && [`\u2715 ${lane.fate}${spot ? ` in ${spot.name}` : ""}`];
    if (!spot && lane.isFocus && run.focus.call < 0 && !run.isCut)
        return view.showsTime(end) && ["still outside MPI"];
    if (!spot || view.barHeight < 13)
        return null;
    if (lane.ended > run.logEnd)
        return view.showsTime(end) && ["stuck later"];
    // The words must not hide what came before.
    const room = view.clampedX(end) - view.clampedX(run.calls.start[lane.limit - 1]);
    return [`stuck in ${nameSpot(spot)}`, `stuck in ${spot.name}`, "stuck"]
        .filter(words => pen.measureText(words).width + 12 < room);
}

// Says how lanes ended. Returns the boxes of its words, which a click may hit.
function drawEnds(pen, view, run, lanes) {
    const badges = [], right = view.left + view.width;
    for (const lane of lanes) {
        const [text] = endWords(pen, view, run, lane) || [], x = view.clampedX(laneEnd(run, lane));
        if (!text)
            continue;
        if (lane.fate) {
            fill(pen, "#fbd9c4", x, view.barTop(lane.index), right - x, view.barHeight);
            fill(pen, colour.trouble, Math.min(x, right - 3), view.barTop(lane.index), 3, view.barHeight);
        }
        const width = pen.measureText(text).width + 10;
        const left = Math.max(Math.min(x, right - width), view.left);
        const top = clamp(view.barMiddle(lane.index) - BADGE_HEIGHT / 2, AXIS_HEIGHT,
                          view.height - BADGE_HEIGHT);
        if (!badges.length || top >= badges[badges.length - 1].box[1] + BADGE_HEIGHT)
            badges.push({lane, text, box: [left, top, width, BADGE_HEIGHT]});
    }
    // The ranks that only wait for the culprit must not outshine it.
    for (const {lane, text, box: [left, top, width, height]} of badges) {
        const [paper, ink] = lane.fate || lane.isFocus ? [colour.trouble, "#fff"] : ["#fff", colour.trouble];
        fill(pen, paper, left, top, width, height);
        label(pen, ink, [text], left + 2, left + width + 2, top + height / 2 + 1);
    }
    return badges;
}

function drawSelection(pen, view, run, {lane, from, to, members, arrows}) {
    const outline = (lineWidth, ...stretch) => {
        if (view.showsTime(stretch[1], stretch[2]))
            Object.assign(pen, {lineWidth, strokeStyle: colour.ink}).strokeRect(...view.box(...stretch));
    };
    arrows.forEach(arrow => drawArrow(pen, view, run, arrow, arrows.length > 16 ? 1 : 2));
    members.forEach(call => outline(1, run.calls.lane[call], run.calls.start[call], run.calls.end[call]));
    outline(2.5, lane, from, to);
}

function clipped(pen, view, left, draw) {
    pen.save();
    pen.beginPath();
    pen.rect(left, AXIS_HEIGHT, view.left + view.width, view.height);
    pen.clip();
    draw();
    pen.restore();
}

// Returns the arrows and badges that it drew, and what it had to leave out.
function drawTimeline(pen, view, run, selection, {showArrows, showPath}) {
    const lanes = run.lanes.slice(Math.floor(view.top), Math.ceil(view.top + view.lanesInView));
    const drawn = {arrows: []};
    Object.assign(pen, {font: FONT, textBaseline: "middle", imageSmoothingEnabled: false});
    Object.assign(view, {stripes: view.stripes || stripes(pen),
                         spare: view.spare || document.createElement("canvas"),
                         epochGap: lanes.length / 32});
    fill(pen, "#fff", 0, 0, view.left + view.width, view.height);
    drawAxis(pen, view);
    clipped(pen, view, 0, () => drawNames(pen, view, lanes, selection && selection.lane));
    clipped(pen, view, view.left, () => {
        drawn.hasShares = drawLanes(pen, view, run, lanes);
        if (view.epochHeight)
            lanes.forEach(lane => drawEpochs(pen, view, lane));
        if (showArrows)
            Object.assign(drawn, drawArrows(pen, view, run, lanes));
        if (showPath)
            drawPath(pen, view, run.criticalPath);
        drawn.badges = drawEnds(pen, view, run, lanes);
        if (selection)
            drawSelection(pen, view, run, selection);
    });
    return drawn;
}
