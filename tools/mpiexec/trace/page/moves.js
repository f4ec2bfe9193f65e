// The ways from one selection to another: along a lane, across lanes, and after waits and arrows.
"use strict";
/* global clamp, callAt, nearestCall, laneEnd, waitOf */
/* exported stepAlong, stepAcross, stepToEdge, selectInView, jump, goBack, earlierWait, followWait,
   followArrow */

function selectNear(timeline, lane, time) {
    const call = nearestCall(timeline.run, lane, time);
    if (call < 0 || (lane.fate && time >= lane.ended))
        timeline.selectEnd(lane);
    else
        timeline.select(call);
}

// Where the keys begin: a call near the middle of the view, in the first lane that has one in view.
function selectInView(timeline) {
    const {run, view, selection} = timeline, {calls} = run;
    const lanes = run.lanes.filter(lane => view.showsLane(lane.index));
    const hasCall = lane => {
        const call = nearestCall(run, lane, view.middle);
        return call >= 0 && view.showsTime(calls.start[call], calls.end[call]);
    };
    const kept = lanes.filter(lane => selection && lane.index === selection.lane);
    const lane = [...kept, ...lanes].find(hasCall) || lanes[0];
    if (lane)
        selectNear(timeline, lane, view.middle);
}

// After its last call comes a lane's end, if there is something to say about that.
function stepAlong(timeline, direction) {
    const {run} = timeline, {call, from, loss} = timeline.selection;
    const lane = run.lanes[timeline.selection.lane];
    const before = loss ? Math.max(callAt(run, lane, from), lane.first - 1) : lane.limit - 1;
    const next = call >= 0 ? call + direction : before + (direction > 0);
    if (next >= lane.first && next < lane.limit)
        timeline.select(next);
    else if (next === lane.limit && (lane.fate || lane.isFocus))
        timeline.selectEnd(lane);
}

function stepToEdge(timeline, direction) {
    const lane = timeline.run.lanes[timeline.selection.lane];
    if (lane.limit > lane.first)
        timeline.select(direction < 0 ? lane.first : lane.limit - 1);
}

// Within a collective, the next lane's call is its member. The time is kept from step to step, so
// that going down and up again comes back to the same call.
function stepAcross(timeline, direction) {
    const {run, view, selection} = timeline;
    const lane = run.lanes[clamp(selection.lane + direction, 0, run.lanes.length - 1)];
    if (lane.index === selection.lane)
        return;
    const middle = (Math.max(selection.from, view.from) + Math.min(selection.to, view.to)) / 2;
    const time = view.showsTime(selection.keptTime) ? selection.keptTime : middle;
    const member = selection.members.find(call => run.calls.lane[call] === lane.index);
    if (member === undefined)
        selectNear(timeline, lane, time);
    else
        timeline.select(member);
    timeline.selection.keptTime = time;
}

// A move that goBack can undo.
function leap(timeline, move) {
    timeline.trail.push(timeline.selection);
    move();
    timeline.panToSelection();
    timeline.scrollToSelection();
}

const jump = (timeline, call) => leap(timeline, () => timeline.select(call));

function goBack(timeline) {
    if (timeline.trail.length) {
        timeline.setSelection(timeline.trail.pop());
        timeline.panToSelection();
    }
}

// The latest call before this one in its lane that waited for another rank, or -1.
function earlierWait({calls, lanes}, call) {
    for (let each = call - 1; each >= lanes[calls.lane[call]].first; each--)
        if (calls.wait[each] >= 0)
            return each;
    return -1;
}

// A culprit that did not wait itself may be late because of an earlier wait, so the chain goes on there.
function followWait(timeline) {
    const {run, selection: {call}} = timeline;
    if (call < 0)
        return;
    const wait = waitOf(run, call), next = wait ? wait.culprit : earlierWait(run, call);
    if (next >= 0)
        jump(timeline, next);
}

// An access to a window, or a lost message, meets no call: it leads to what its target was doing.
function followArrow(timeline, arrow) {
    const {run} = timeline, {arrows} = run, lane = run.lanes[arrows.toLane[arrow]];
    const other = arrows.from[arrow] === timeline.selection.call ? arrows.to[arrow] : arrows.from[arrow];
    if (other >= 0)
        jump(timeline, other);
    else
        leap(timeline, () => selectNear(timeline, lane, clamp(arrows.end[arrow], 0, laneEnd(run, lane))));
}
