// What the mouse or a finger does on the timeline, and what it points at.
"use strict";
/* global byId, duration, size, nameSpot, clamp, nearestCall, epochBox, arrowLine, AXIS_HEIGHT */
/* exported listenToPointer */

const REACH = 4; // how many pixels a click may miss by

const isInBox = (x, y, [left, top, width, height]) =>
    x >= left && x <= left + width && y >= top && y <= top + height;

function distanceToLine(x, y, [x0, y0, x1, y1]) {
    const dx = x1 - x0, dy = y1 - y0;
    const along = clamp(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1), 0, 1);
    return Math.hypot(x0 + along * dx - x, y0 + along * dy - y);
}

// The innermost call within reach, or -1.
function callNear({run, view}, lane, x) {
    const {calls} = run, time = view.timeAt(x);
    const miss = call => Math.max(calls.start[call] - time, time - calls.end[call], 0);
    let call = nearestCall(run, lane, time);
    if (call < 0 || miss(call) > view.timeAt(x + REACH) - time)
        return -1;
    for (let inner = call + 1; inner < lane.limit && calls.start[inner] <= time; inner++)
        call = miss(inner) ? call : inner;
    return call;
}

// Words for what is at a point, and the call or the lane's end that it stands for; or null.
function thingAt(timeline, x, y) {
    const {run, view, drawn} = timeline, {calls, arrows} = run, lane = run.lanes[Math.floor(view.laneAt(y))];
    const nameOf = call => nameSpot(run.spots[calls.spot[call]]);
    if (!lane || x < view.left || y < AXIS_HEIGHT)
        return null;
    const badge = drawn.badges.find(each => isInBox(x, y, each.box));
    // The badge of a stuck rank lies on its call, and stands for that.
    if (badge && (badge.lane.fate || badge.lane.stuckAt < 0 || run.isCut))
        return {endOf: badge.lane, words: `${badge.text}\n${badge.lane.name}`};
    const isOnBar = y >= view.barTop(lane.index) && y <= view.barTop(lane.index) + view.barHeight;
    const call = isOnBar ? callNear(timeline, lane, x) : -1;
    if (call >= 0)
        return {call, words: `${nameOf(call)}\n${lane.name}, ` +
                             duration(calls.end[call] - calls.start[call])};
    const epoch = !isOnBar && lane.epochs.find(each => isInBox(x, y, epochBox(view, lane, each)));
    if (epoch)
        return {call: epoch.call, words: `${epoch.name}\n${duration(epoch.end - epoch.start)}`};
    const arrow = drawn.arrows.find(each => distanceToLine(x, y, arrowLine(view, run, each)) < REACH);
    return arrow === undefined ? null :
        {call: arrows.from[arrow], words: `${size(arrows.bytes[arrow])} by ${nameOf(arrows.from[arrow])}`};
}

function showTip(event, words) {
    const tip = Object.assign(byId("tip"), {hidden: !words, textContent: words});
    tip.style.left = `${clamp(event.clientX + 12, 0, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${event.clientY + 14}px`;
}

function pick(timeline, thing) {
    if (!thing) {
        timeline.setSelection(null);
        return;
    }
    if (thing.endOf)
        timeline.selectEnd(thing.endOf);
    else
        timeline.select(thing.call);
    timeline.scrollToSelection();
}

// The plain wheel is left to the page, which could not be scrolled from over the timeline otherwise.
// A pinch on a touchpad arrives as the wheel with Ctrl.
function turnWheel(timeline, event) {
    const scale = event.deltaMode ? 30 : 1, across = event.deltaX * scale, down = event.deltaY * scale;
    if (event.shiftKey) {
        timeline.zoomLanes(Math.exp((down || across) / 300), event.offsetY);
    } else if (event.ctrlKey || event.metaKey) {
        timeline.zoom(Math.exp(down / 200), timeline.view.timeAt(event.offsetX));
    } else if (Math.abs(across) > Math.abs(down)) {
        timeline.pan(across, 0);
    } else {
        showTip(event, "Hold Ctrl to zoom");
        return;
    }
    event.preventDefault();
    showTip(event, "");
}

function listenToPointer(timeline) {
    const {canvas} = timeline;
    let drag = null;
    canvas.onpointerdown = event => {
        canvas.setPointerCapture(event.pointerId);
        drag = {x: event.offsetX, y: event.offsetY, distance: 0};
    };
    canvas.onpointermove = event => {
        const {offsetX: x, offsetY: y} = event, thing = !drag && thingAt(timeline, x, y);
        showTip(event, thing ? thing.words : "");
        if (drag) {
            timeline.pan(drag.x - x, drag.y - y);
            drag = {x, y, distance: drag.distance + Math.hypot(drag.x - x, drag.y - y)};
        }
    };
    canvas.onpointerup = event => {
        if (drag && drag.distance < REACH)
            pick(timeline, thingAt(timeline, event.offsetX, event.offsetY));
        drag = null;
    };
    canvas.onpointercancel = () => drag = null;
    canvas.onpointerleave = event => showTip(event, "");
    canvas.addEventListener("wheel", event => turnWheel(timeline, event), {passive: false});
}
