// Unpacks what page.c wrote. Calls and arrows may number millions, so each of their fields is one
// typed array, and a call or an arrow is an index. Times are in nanoseconds.
"use strict";
/* global firstWhere */
/* exported readRun, callAt, nearestCall, laneEnd, waitOf, FAILED, UNFINISHED, IN_VAIN, REPEATS_SHIFT,
   MESSAGE, STEP, PUT, GET */

const FAILED = 1, UNFINISHED = 2, IN_VAIN = 4, NESTED = 8, REPEATS_SHIFT = 4;
const MESSAGE = 0, STEP = 1, PUT = 2, GET = 3;
const MOST_EPOCH_ROWS = 3;

function columns(count, integers, reals) {
    const table = {count};
    integers.forEach(name => table[name] = new Int32Array(count));
    reals.forEach(name => table[name] = new Float64Array(count));
    return table;
}

function eachRow(numbers, width, visit) {
    for (let at = 0; at < numbers.length; at += width)
        visit(...numbers.slice(at, at + width));
}

// `outer` lists the calls that no callback made. Running sums let any stretch be drawn at once.
function sumLane(calls, lane) {
    const outer = [];
    for (let call = lane.first; call < lane.limit; call++)
        if (!(calls.marks[call] & NESTED))
            outer.push(call);
    lane.outer = Int32Array.from(outer);
    lane.timeBefore = new Float64Array(outer.length + 1);
    lane.waitingBefore = new Float64Array(outer.length + 1);
    outer.forEach((call, i) => {
        lane.timeBefore[i + 1] = lane.timeBefore[i] + calls.end[call] - calls.start[call];
        lane.waitingBefore[i + 1] = lane.waitingBefore[i] + calls.waiting[call];
    });
}

function readCalls(lanes) {
    const calls = columns(lanes.reduce((sum, lane) => sum + lane.events.length / 6, 0),
                          ["lane", "spot", "arguments", "marks", "meeting", "wait"],
                          ["start", "end", "waiting"]);
    let call = 0;
    lanes.forEach((lane, index) => {
        const numbers = lane.events;
        Object.assign(lane, {index, first: call, events: null, epochs: []});
        for (let at = 0, start = 0; at < numbers.length; at += 6, call++) {
            calls.lane[call] = index;
            calls.spot[call] = numbers[at];
            calls.arguments[call] = numbers[at + 1];
            calls.marks[call] = numbers[at + 2];
            calls.start[call] = start += numbers[at + 3];
            calls.end[call] = start + numbers[at + 4];
            calls.waiting[call] = numbers[at + 5];
        }
        lane.limit = call;
        sumLane(calls, lane);
    });
    return calls;
}

function readArrows(numbers, calls) {
    const arrows = columns(numbers.length / 9, ["kind", "from", "to", "toLane", "tag", "receiveSpot"],
                           ["start", "end", "bytes"]);
    for (let arrow = 0, at = 0; at < numbers.length; at += 9, arrow++) {
        arrows.kind[arrow] = numbers[at];
        arrows.from[arrow] = numbers[at + 1];
        arrows.to[arrow] = numbers[at + 2] - 1;
        arrows.toLane[arrow] = numbers[at + 3];
        arrows.start[arrow] = calls.start[numbers[at + 1]] + numbers[at + 4];
        arrows.end[arrow] = arrows.start[arrow] + numbers[at + 5];
        arrows.bytes[arrow] = numbers[at + 6];
        arrows.tag[arrow] = numbers[at + 7];
        arrows.receiveSpot[arrow] = numbers[at + 8];
    }
    return arrows;
}

// Epochs that overlap get rows of their own, as far as there is room.
function readEpochs(run) {
    eachRow(run.epochs, 4, (kind, call, length, name) => {
        const start = run.calls.end[call];
        run.lanes[run.calls.lane[call]].epochs.push(
            {call, start, end: start + length, name: run.texts[name], isExclusive: kind === 0});
    });
    for (const {epochs} of run.lanes) {
        const epochRows = [];
        for (const epoch of epochs.sort((a, b) => a.start - b.start)) {
            const free = epochRows.findIndex(end => end <= epoch.start);
            epoch.row = free >= 0 ? free : Math.min(epochRows.length, MOST_EPOCH_ROWS - 1);
            epochRows[epoch.row] = epoch.end;
        }
    }
}

// A meeting is one collective operation: the calls of all its members.
function readMeetings(numbers, calls) {
    const meetings = [];
    calls.meeting.fill(-1);
    for (let at = 0; at < numbers.length; at += 2) {
        if (numbers[at] !== numbers[at - 2])
            meetings.push([]);
        meetings[meetings.length - 1].push(numbers[at + 1]);
        calls.meeting[numbers[at + 1]] = meetings.length - 1;
    }
    return meetings;
}

// Each call of a wait gets the place of its row, for waitOf.
function indexWaits({waits, calls}) {
    calls.wait.fill(-1);
    for (let at = 0; at < waits.length; at += 4)
        calls.wait.fill(at, waits[at], waits[at + 1] + 1);
}

function readPath(numbers) {
    const path = columns(numbers.length / 3, ["lane"], ["from", "to"]);
    for (let piece = 0, at = 0; at < numbers.length; at += 3, piece++) {
        path.lane[piece] = numbers[at];
        path.from[piece] = numbers[at + 1];
        path.to[piece] = numbers[at + 2];
    }
    return path;
}

function sumTallies(run) {
    const zero = {calls: 0, sent: 0, received: 0, time: 0, waiting: 0};
    run.spots.forEach((spot, index) => Object.assign(spot, zero, {index}));
    run.totals = {all: 0, calls: 0, time: 0, waiting: 0};
    for (const lane of run.lanes) {
        run.totals.all += lane.ended - lane.began;
        eachRow(lane.tallies, 6, (spot, ...amounts) => Object.keys(zero).forEach((name, i) => {
            run.spots[spot][name] += amounts[i];
            if (name in run.totals)
                run.totals[name] += amounts[i];
        }));
    }
}

function readFlows(run) {
    const flows = [];
    for (const lane of run.lanes) {
        const own = Math.min(Math.floor(lane.process / run.ranksPerCell), 511);
        eachRow(lane.flows, 3, (kind, peer, bytes) => flows.push(
            kind === GET ? {kind, from: peer, to: own, bytes} : {kind, from: own, to: peer, bytes}));
    }
    return flows;
}

function readRun(json) {
    const run = JSON.parse(json);
    run.ranks = run.lanes.filter(lane => !lane.thread).length;
    if (run.focus)
        run.lanes[run.focus.lane].isFocus = true;
    run.calls = readCalls(run.lanes);
    run.arrows = readArrows(run.arrows, run.calls);
    run.meetings = readMeetings(run.meetings, run.calls);
    run.criticalPath = readPath(run.criticalPath);
    run.flows = readFlows(run);
    readEpochs(run);
    sumTallies(run);
    indexWaits(run);
    return run;
}

// The lane's latest outer call that had started by this time, or -1.
function callAt({calls}, {outer}, time) {
    const next = firstWhere(0, outer.length, i => calls.start[outer[i]] > time);
    return next ? outer[next - 1] : -1;
}

// The lane's outer call that is closest to this time, or -1 if it has none.
function nearestCall({calls}, {outer}, time) {
    const next = firstWhere(0, outer.length, i => calls.end[outer[i]] >= time);
    if (next === outer.length)
        return next ? outer[next - 1] : -1;
    const isPast = next && time - calls.end[outer[next - 1]] < calls.start[outer[next]] - time;
    return outer[isPast ? next - 1 : next];
}

// As far as the timeline goes: a trace may be cut off.
const laneEnd = (run, lane) => Math.min(lane.ended, run.logEnd);

// Whom a call waited for, or null. A loop of polls is one wait, from its first call to its last.
function waitOf({calls, waits}, call) {
    if (calls.wait[call] < 0)
        return null;
    const [first, last, kind, culprit] = waits.slice(calls.wait[call], calls.wait[call] + 4);
    return {first, last, kind, culprit};
}
