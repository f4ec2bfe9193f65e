// Unpacks what page.c wrote. Calls and arrows may number millions, so each of their fields is one
// typed array, and a call or an arrow is an index. Times are in nanoseconds.
"use strict";
/* global firstWhere */
/* exported readRun, callAt, FAILED, UNFINISHED, IN_VAIN, REPEATS_SHIFT, MESSAGE, STEP, PUT, GET */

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
                          ["lane", "spot", "arguments", "marks", "meeting"],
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

// A meeting is one collective operation: the calls of all its members, in order of arrival.
function findMeetings({calls, lanes, spots, argumentLists}) {
    const meetings = [], teams = new Map();
    calls.meeting.fill(-1);
    for (let call = 0; call < calls.count; call++) {
        const spot = spots[calls.spot[call]], lane = lanes[calls.lane[call]];
        if (!spot.isMeeting || calls.marks[call] & FAILED)
            continue;
        const key = spot.name + (argumentLists[calls.arguments[call]][0] || ` ${lane.world}`);
        if (!teams.has(key))
            teams.set(key, {meetings: []});
        const team = teams.get(key);
        if (team.process !== lane.process)
            Object.assign(team, {process: lane.process, reached: 0});
        if (team.reached === team.meetings.length)
            team.meetings.push(meetings.push([]) - 1);
        calls.meeting[call] = team.meetings[team.reached++];
        meetings[calls.meeting[call]].push(call);
    }
    meetings.forEach(members => members.sort((a, b) => calls.start[a] - calls.start[b]));
    return meetings;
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

// A small program may spend most of its run waiting for its last rank to start.
function findStartUp(run) {
    const lanes = run.lanes.filter(lane => !lane.world && !lane.thread && lane.outer.length);
    const time = lanes.reduce((latest, lane) => Math.max(latest, run.calls.end[lane.first]), 0);
    const isIdle = lane => {
        const call = callAt(run, lane, time), index = lane.outer.indexOf(call);
        const waited = lane.waitingBefore[index] +
                       Math.min(run.calls.waiting[call], time - run.calls.start[call]);
        return time - lane.began - waited < time / 5;
    };
    run.allStarted = time;
    run.startIsDull = !run.status && time > run.logEnd / 3 && time < run.logEnd && lanes.every(isIdle);
}

function readRun(json) {
    const run = JSON.parse(json);
    run.ranks = run.lanes.filter(lane => !lane.thread).length;
    run.calls = readCalls(run.lanes);
    run.arrows = readArrows(run.arrows, run.calls);
    run.meetings = findMeetings(run);
    run.flows = readFlows(run);
    readEpochs(run);
    sumTallies(run);
    findStartUp(run);
    return run;
}

// The lane's latest outer call that had started by this time, or -1.
function callAt({calls}, {outer}, time) {
    const next = firstWhere(0, outer.length, i => calls.start[outer[i]] > time);
    return next ? outer[next - 1] : -1;
}
