// Chooses what the page shows first: the failure, or else the part of the run where things happen.
"use strict";
/* global laneEnd, UNFINISHED */
/* exported openTimeline */

// The page narrows to a burst that has this share of the traffic in at most this share of the time.
const BURSTS = [{traffic: 0.8, time: 1 / 2}, {traffic: 0.45, time: 1 / 25}];
const LEAST_BURST = 10; // calls for each lane
const CALLS_BEFORE_FAILURE = 12;

const lengthOf = ({from, to}) => to - from;

function padded({from, to}) {
    return {from: from - (to - from) / 25, to: to + (to - from) / 25};
}

// When the calls began that deal with other ranks, in order.
function timesOfTraffic({calls, arrows, spots}) {
    const hasArrow = new Uint8Array(calls.count);
    arrows.from.forEach(call => hasArrow[call] = 1);
    arrows.to.forEach(call => hasArrow[call] = 1);
    const meetsOthers = spots.map(spot => spot.isCollective && !spot.startsMpi && !spot.endsMpi);
    return calls.start.filter((start, call) => hasArrow[call] || meetsOthers[calls.spot[call]]).sort();
}

// From when all ranks had started, until none had more to do than to end MPI.
function withoutStartAndTail(run) {
    const {calls, spots, arrows, allStarted} = run;
    let to = 0;
    for (const {outer} of run.lanes) {
        let last = outer.length - 1;
        while (last >= 0 && spots[calls.spot[outer[last]]].endsMpi)
            last--;
        if (last >= 0)
            to = Math.max(to, calls.end[outer[last]]);
    }
    // Messages that arrived before the last rank had started are not part of the start-up.
    const from = arrows.start.reduce(
        (first, start, arrow) => arrows.end[arrow] < allStarted ? Math.min(first, start) : first, allStarted);
    return {from: from < to ? from : 0, to};
}

// The shortest stretch with this share of the times, and with whatever follows closely on either side.
function findBurst(times, share) {
    const count = Math.ceil(times.length * share), length = at => times[at + count - 1] - times[at];
    let first = 0;
    for (let at = 1; at + count <= times.length; at++)
        if (length(at) < length(first))
            first = at;
    const reach = length(first) / 2;
    const near = times.filter(time => time >= times[first] - reach && time <= times[first] + 3 * reach);
    return {from: near[0], to: near[near.length - 1]};
}

function busyPart(run) {
    const whole = {from: 0, to: run.logEnd}, times = timesOfTraffic(run);
    // With one collective at most, the computing is all there is to see.
    if (!run.arrows.count && times.length <= run.lanes.length)
        return whole;
    let part = withoutStartAndTail(run);
    for (const {traffic, time} of times.length >= LEAST_BURST * run.lanes.length ? BURSTS : []) {
        const burst = findBurst(times, traffic);
        if (lengthOf(burst) < time * lengthOf(part))
            part = burst;
    }
    return lengthOf(part) < 0.75 * run.logEnd ? padded(part) : whole;
}

// The last few calls that led to the failure, and room after it for the words that mark it.
function partWithFailure(run, {lane: index, call}) {
    const {calls} = run, lane = run.lanes[index], last = call >= 0 ? call : lane.limit - 1;
    let time = call >= 0 ? calls.end[call] : laneEnd(run, lane);
    // A stuck call lasts until the job is ended. The story is over once the other ranks are stuck too.
    if (call >= 0 && calls.marks[call] & UNFINISHED && !lane.fate)
        time = run.lanes.filter(({first, limit, stuckAt}) => stuckAt >= 0 && limit > first)
            .reduce((latest, {limit}) => Math.max(latest, calls.start[limit - 1]), calls.start[call]);
    let from = 0;
    if (last >= lane.first) {
        const lead = calls.start[Math.max(last - CALLS_BEFORE_FAILURE, lane.first)];
        from = run.allStarted < time ? Math.max(lead, run.allStarted) : lead;
    }
    return padded({from, to: Math.min(time + (time - from) / 2, run.logEnd)});
}

function openTimeline(timeline) {
    const {run} = timeline, {focus} = run;
    timeline.change(focus ? partWithFailure(run, focus) : busyPart(run));
    if (focus) {
        if (focus.call >= 0)
            timeline.select(focus.call);
        else
            timeline.selectEnd(run.lanes[focus.lane]);
        timeline.centreSelectedLane();
    }
    timeline.draw();
    if (focus)
        timeline.scrollToSelection();
}
